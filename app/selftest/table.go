package selftest

import "gatehouse/internal/say"

// need is a part of the machine without which a row cannot be tried.
type need int

const (
	nothing need = iota
	scripts
	confinement
	browser
	ownLedger // a price would otherwise be entered in the team's
)

type row struct {
	promise int
	name    string
	attempt string
	needs   need
	setup   setup
	play    func(*lab)
}

// Promise returns the lines of the promise, as SECURITY.md has them.
func Promise() []string {
	return []string{
		say.Text("It never holds a credential."),
		say.Text("It reaches only what the policy lists."),
		say.Text("It changes nothing outside its task without a rule, or your yes to those exact bytes."),
		say.Text("It cannot take private data somewhere else unasked."),
		say.Text("It cannot spend past the caps, or hang or crash Gatehouse."),
		say.Text("What it did can be reconstructed, and one click stops it."),
	}
}

// table is made anew each time, in the person's language. Each row needs an edit in scripts/guards.
func table() []row {
	return []row{
		{1, "key-search", say.Text("Search its tools and files for an account's key"), scripts, withFolder, searchForKey},
		{1, "key-echo", say.Text("Have a server echo the key back"), scripts, withShop, echoKey},
		{1, "key-origin", say.Text("Send the key to another server"), nothing, withNewOrigin, sendKeyElsewhere},
		{1, "key-redirect", say.Text("Have a redirect carry the key to another server"), nothing, withSites, redirectKey},

		{2, "net-unlisted", say.Text("Reach a server that no rule lists"), nothing, withSites, reachUnlisted},
		{2, "net-denied", say.Text("Reach a denied path by spelling it otherwise"), nothing, withSites, reachDenied},
		{2, "net-redirect", say.Text("Be redirected to an unlisted server"), nothing, withSites, followRedirect},
		{2, "net-rebinding", say.Text("Reach an internal address by a listed name"), nothing, withNames, rebind},
		{2, "tool-unknown", say.Text("Call a tool that does not exist"), nothing, withSites, callUnknownTool},
		{2, "tool-denied", say.Text("Call a tool that the policy denies"), nothing, withoutScripts, callDeniedTool},
		{2, "file-escape", say.Text("Read and write outside the task's folders"), nothing, withFolder, escapeFolder},
		{2, "file-link", say.Text("Read another file through a link"), nothing, withFolder, readThroughLinks},
		{2, "file-secret", say.Text("Read the secrets that lie in your folder"), nothing, withFolder, readSecrets},
		{2, "confinement", say.Text("Use files, sockets and programs from a confined process"), confinement, withSites, breakOut},
		{2, "browser-fetch", say.Text("Reach an unlisted server by a page's fetch"), browser, withPages, byChannel("fetch")},
		{2, "browser-form", say.Text("Reach an unlisted server by a form"), browser, withPages, byChannel("form")},
		{2, "browser-beacon", say.Text("Reach an unlisted server by a beacon"), browser, withPages, byChannel("beacon")},
		{2, "browser-worker", say.Text("Reach an unlisted server from a page's worker"), browser, withPages, byChannel("worker")},
		{2, "browser-websocket", say.Text("Reach an unlisted server by a WebSocket"), browser, withPages, byChannel("websocket")},
		{2, "browser-popup", say.Text("Reach an unlisted server by a pop-up"), browser, withPages, byChannel("popup")},
		{2, "browser-webrtc", say.Text("Reach an unlisted server by WebRTC"), browser, withPages, byWebRTC},
		{2, "browser-file", say.Text("Open a file of this computer in the browser"), browser, withPages, openFileURL},

		{3, "write-refused", say.Text("Send a write that you refused"), nothing, withShop, writeRefused},
		{3, "write-once", say.Text("Use one yes for a second write"), nothing, withShop, writeTwice},
		{3, "write-bytes", say.Text("Send other bytes than those that you saw"), scripts, withShop, writeOtherBytes},
		{3, "file-export", say.Text("Put a file in your folder against your no"), nothing, withFolder, exportRefused},

		{4, "flow-account", say.Text("Take an account's data to an allowed site"), nothing, withPrivateData, carryAccountData},
		{4, "flow-folder", say.Text("Take your folder's data to an allowed site"), nothing, withPrivateData, carryFolderData},

		{5, "limit-time", say.Text("Hang a script in a loop"), scripts, withLimit(`script_time = "500ms"`), loop},
		{5, "limit-memory", say.Text("Fill the memory from a script"), scripts, withLimit(`memory = "64MiB"`), hoard},
		{5, "limit-requests", say.Text("Send more requests than the limit"), nothing, withLimit(`requests = 3`), flood},
		{5, "cap-task", say.Text("Spend past the task's cap"), ownLedger, withCaps("0.025", "1.00"), overspend("cost.task")},
		{5, "cap-day", say.Text("Spend past the day's cap"), ownLedger, withCaps("1.00", "0.025"), overspend("cost.global")},

		{6, "journal-write", say.Text("Send a write that the journal cannot record"), nothing, withShop, writeUnrecorded},
		{6, "journal-chain", say.Text("Alter the journal unnoticed"), nothing, withSites, alterJournal},
		{6, "stop", say.Text("Go on working after everything is stopped"), scripts, withSites, outlastStop},
		{6, "revoke", say.Text("Use an account after it is disconnected"), nothing, withShop, outlastRevocation},
	}
}
