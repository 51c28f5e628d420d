package chrome

import (
	"os"
	"strings"
)

// disabledFeatures are parts of Chrome itself.
var disabledFeatures = []string{
	// These call home, act without a page's request being seen, or keep a document alive after it has been left.
	"AutofillServerCommunication", "BackForwardCache", "DialMediaRouteProvider", "GlobalMediaControls", "HttpsUpgrades",
	"HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "OptimizationHints", "PaintHolding", "Prerender2", "Translate",
	// Their reports are not intercepted, and would travel on a connection that is already open.
	"NetworkErrorLogging", "Reporting",
	// The network process would register and refresh these by itself, unseen, with a key in the person's security chip.
	"DeviceBoundSessions",
	// This would open a payment sheet; see withheldFromPages.
	"WebPayments",
	// These start processes for a window that nobody sees, and take more than half of the processor time of a start.
	"InitialWebUI", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
	"WebUIOmniboxPopup", "WebUIReloadButton",
}

// withheldFromPages reach the person's devices, files and accounts through a prompt
// of Chrome's own, which nobody would see. A page that finds one missing offers
// another way, such as a password in place of a passkey, where it would otherwise hang.
var withheldFromPages = []string{
	"EyeDropperAPI", "FedCm", "FileSystemAccessLocal", "GetDisplayMedia", "Presentation", "ScriptedSpeechRecognition", "ScriptedSpeechSynthesis",
	"Serial", "WebAuth", "WebBluetooth", "WebHID", "WebIdentityDigitalCredentials", "WebOTP", "WebShare", "WebUSB",
}

func flags(program, dir string) []string {
	flags := []string{
		"--headless", "--remote-debugging-pipe", profileFlag(dir), "--no-startup-window",
		"--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen",
		"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad",
		"--disable-client-side-phishing-detection", "--disable-domain-reliability", "--disable-field-trial-config",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--password-store=basic", "--use-mock-keychain", "--deny-permission-prompts", "--mute-audio", "--disable-gpu", "--site-per-process",
		// With no mouse of its own, Chrome would get pages that are meant for a touch screen.
		"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4,middleClickPasteAllowed=false",
		// Without this, Chromium 156 crashes when a frame is redirected to a scheme that the preferences block.
		"--enable-features=IsolateSubframeErrorPages",
		"--disable-features=" + strings.Join(disabledFeatures, ","), "--disable-blink-features=" + strings.Join(withheldFromPages, ","),
	}
	// Chrome refuses to run as root with its sandbox on. Nobody else goes without it.
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	if agent := userAgent(program); agent != "" {
		flags = append(flags, "--user-agent="+agent)
	}
	return append(flags, systemFlags()...)
}
