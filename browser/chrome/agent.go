package chrome

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"sync"
	"time"
)

// A build is a program as it was at one time; an update makes it another.
type build struct {
	program string
	changed time.Time
}

var (
	userAgents   sync.Map // by build, since to ask costs a tenth of a start
	majorVersion = regexp.MustCompile(`(\d+)\.\d+\.\d+\.\d+`)
	platforms    = map[string]string{"darwin": "Macintosh; Intel Mac OS X 10_15_7", "linux": "X11; Linux x86_64", "windows": "Windows NT 10.0; Win64; x64"}
)

// userAgent is what that Chrome calls itself when it has a window: sign-in pages
// turn HeadlessChrome away, even with a person at the keys. It is empty if the version is not known.
func userAgent(program string) string {
	info, err := os.Stat(program)
	if err != nil {
		return ""
	}
	key := build{program, info.ModTime()}
	if known, ok := userAgents.Load(key); ok {
		return known.(string)
	}
	version := majorVersion.FindStringSubmatch(versionText(program))
	if version == nil {
		return ""
	}
	agent := fmt.Sprintf("Mozilla/5.0 (%s) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%s.0.0.0 Safari/537.36", platforms[runtime.GOOS], version[1])
	userAgents.Store(key, agent)
	return agent
}

func versionText(program string) string {
	if runtime.GOOS == "windows" {
		// There --version opens a window, but a folder beside the program is named for it.
		beside, _ := os.ReadDir(filepath.Dir(program))
		return fmt.Sprint(beside)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, program, "--version")
	command.WaitDelay = time.Second
	text, _ := command.Output()
	return string(text)
}
