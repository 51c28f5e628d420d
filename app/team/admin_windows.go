package team

import (
	"fmt"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	trustedInstaller = "S-1-5-80-956008885-3418522649-1831038044-1853292631-2271478464"
	deleteChild      = 0x40
	writeRights      = windows.FILE_WRITE_DATA | windows.FILE_APPEND_DATA | deleteChild | windows.DELETE |
		windows.WRITE_DAC | windows.WRITE_OWNER | windows.GENERIC_WRITE | windows.GENERIC_ALL
)

func systemFolder() (string, error) {
	data, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	if err != nil {
		return "", fmt.Errorf("the folder ProgramData cannot be found (%w); an admin must repair Windows' record of it", err)
	}
	return filepath.Join(data, "Gatehouse"), nil
}

// adminOnly fails if anybody but an admin could change path. Any user may make a
// folder in ProgramData, and by default may add files to one that an admin made.
func (p Place) adminOnly(path string, _ bool) error {
	security, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.OWNER_SECURITY_INFORMATION|windows.DACL_SECURITY_INFORMATION)
	if err != nil {
		return fmt.Errorf("the permissions of %s cannot be read (%w); an admin must let users read it", path, err)
	}
	if owner, _, err := security.Owner(); err != nil || owner == nil || !p.isAdmin(owner) {
		return fmt.Errorf("%s does not belong to the Administrators; an admin must check it, and run `icacls /setowner *S-1-5-32-544` on it", path)
	}
	if list, _, err := security.DACL(); err != nil || list == nil || p.othersMayWrite(list) {
		return fmt.Errorf("%s can be written by others than admins; an admin must check it, and leave users only the right to read it, as docs/teams.md shows", path)
	}
	return nil
}

func (p Place) othersMayWrite(list *windows.ACL) bool {
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return true
		}
		if entry.Header.AceType == windows.ACCESS_DENIED_ACE_TYPE || entry.Header.AceFlags&windows.INHERIT_ONLY_ACE != 0 || entry.Mask&writeRights == 0 {
			continue
		}
		if entry.Header.AceType != windows.ACCESS_ALLOWED_ACE_TYPE || !p.isAdmin((*windows.SID)(unsafe.Pointer(&entry.SidStart))) {
			return true
		}
	}
	return false
}

func (p Place) isAdmin(who *windows.SID) bool {
	if who.IsWellKnown(windows.WinBuiltinAdministratorsSid) || who.IsWellKnown(windows.WinLocalSystemSid) || who.String() == trustedInstaller {
		return true
	}
	self, err := windows.GetCurrentProcessToken().GetTokenUser()
	return p.anyOwner && err == nil && who.Equals(self.User.Sid)
}
