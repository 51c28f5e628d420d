/* For the tests alone: it fills three gaps of Wine 8.0, so that the programs run there as they
   are shipped. Every Go program loads a DLL of this name as it starts. */
#include <windows.h>
#include <ntsecapi.h>

/* Go's runtime takes its random numbers from this, which Wine lacks. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
	return RtlGenRandom(data, (ULONG)size);
}

static LONG(WINAPI *create_pipe)(HANDLE *, ULONG, void *, void *, ULONG, ULONG, ULONG, ULONG, ULONG, ULONG, ULONG, ULONG, ULONG, void *);
static LONG(WINAPI *open_file)(HANDLE *, ULONG, void *, void *, ULONG, ULONG);

/* go-winio holds a pipe's name with an instance that can neither read nor write. Windows gives
   that one no client. Wine gives it the first, who is never answered, so this is the first. */
static LONG WINAPI create_pipe_as_windows(HANDLE *pipe, ULONG access, void *name, void *result, ULONG share, ULONG disposition,
	ULONG options, ULONG type, ULONG read_mode, ULONG completion, ULONG instances, ULONG in, ULONG out, void *timeout) {
	LONG status = create_pipe(pipe, access, name, result, share, disposition, options, type, read_mode, completion, instances, in, out, timeout);
	HANDLE client;
	ULONG_PTR opened[2];
	if (status == 0 && access == SYNCHRONIZE && open_file(&client, SYNCHRONIZE, name, opened, share, 0) == 0)
		CloseHandle(client);
	return status;
}

static LONG(WINAPI *set_information)(HANDLE, void *, void *, ULONG, ULONG);

/* os.RemoveAll tries a new way to delete, and falls back if that is an unknown class, as older
   Windows says. Wine says "not implemented". */
static LONG WINAPI set_information_as_windows(HANDLE file, void *result, void *information, ULONG size, ULONG class) {
	const LONG not_implemented = 0xC0000002, unknown_class = 0xC0000003;
	LONG status = set_information(file, result, information, size, class);
	return status == not_implemented ? unknown_class : status;
}

/* Puts ours in the place of one of ntdll's exports, and returns the original. An export is a
   32-bit offset from its DLL, so this DLL is linked to lie just above ntdll. */
static void *replace(const char *name, void *ours) {
	char *base = (char *)GetModuleHandleA("ntdll.dll"), *original = (char *)GetProcAddress((HMODULE)base, name);
	IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
	IMAGE_EXPORT_DIRECTORY *exports = (void *)(base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
	DWORD *offsets = (void *)(base + exports->AddressOfFunctions), protection;
	ULONG_PTR offset = (char *)ours - base;
	for (DWORD i = 0; i < exports->NumberOfFunctions && offset <= MAXDWORD; i++) {
		if (base + offsets[i] == original && VirtualProtect(&offsets[i], sizeof(DWORD), PAGE_READWRITE, &protection)) {
			offsets[i] = (DWORD)offset;
			VirtualProtect(&offsets[i], sizeof(DWORD), protection, &protection);
		}
	}
	return original;
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
	if (reason == DLL_PROCESS_ATTACH) {
		open_file = (void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), "NtOpenFile");
		create_pipe = replace("NtCreateNamedPipeFile", create_pipe_as_windows);
		set_information = replace("NtSetInformationFile", set_information_as_windows);
	}
	return TRUE;
}
