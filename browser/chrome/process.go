package chrome

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"gatehouse/internal/plain"
)

// startWait is how long Chrome may take to answer its first command.
const startWait = time.Minute

// Options say which Chrome to start, and where.
type Options struct {
	Path string // of the program; see Find
	// Dir is an empty folder for all that Chrome writes; see NewDir. Close removes it.
	Dir   string
	Flags []string // added to the usual ones
}

// Process is one running Chrome with a profile of its own.
type Process struct {
	*Conn
	Product string // its name and version

	given   string // Options.Dir
	dir     string // where Chrome writes: that folder, or for a snap one that it links to
	command *exec.Cmd
	family  family
	exited  chan struct{}
	ending  sync.Once
	closing sync.Once
}

// Start starts Chrome with no tab open.
func Start(ctx context.Context, options Options) (*Process, error) {
	p := &Process{given: options.Dir, exited: make(chan struct{})}
	said, err := p.launch(options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", options.Path, err), remove(options.Dir))
	}
	confinePages(p.Conn)
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	version, err := Call(ctx, p.Browser(), browser.GetVersion, cdp.Empty{})
	if err != nil {
		p.Close()
		return nil, notStarted(options.Path, err, said.String())
	}
	p.Product = version.Product
	return p, nil
}

// notStarted explains a failed start by what Chrome printed.
func notStarted(program string, cause error, said string) error {
	for _, sign := range []string{"No usable sandbox", "SUID sandbox helper binary", "Failed to move to new namespace"} {
		if strings.Contains(said, sign) {
			return fmt.Errorf("%s cannot set up its sandbox, and Gatehouse does not run it without one. This system forbids it user namespaces: "+
				"install the browser from its own package, which brings the permission (on Debian, add chromium-sandbox), "+
				"or in a container allow unprivileged user namespaces", program)
		}
	}
	return fmt.Errorf("%s did not start (%w). It said: %s", program, cause, plain.Text(strings.TrimSpace(said)))
}

func (p *Process) launch(options Options) (_ *tail, err error) {
	if p.dir, err = reachable(options.Dir, options.Path); err != nil {
		return nil, err
	}
	if err := writeProfile(p.dir); err != nil {
		return nil, err
	}
	commandsIn, commandsOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer commandsIn.Close()
	repliesIn, repliesOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commandsOut.Close())
	}
	defer repliesOut.Close()

	said := &tail{}
	p.command = exec.Command(options.Path, slices.Concat(flags(options.Path, p.dir), options.Flags)...)
	p.command.Env, p.command.Dir, p.command.Stderr, p.command.WaitDelay = environment(options.Path, p.dir), p.dir, said, time.Second
	started := make(chan error)
	go func() {
		// Where Chrome is made to die with its parent, the parent is this thread.
		runtime.LockOSThread()
		defer close(p.exited)
		var err error
		p.family, err = startFamily(p.command, commandsIn, repliesOut)
		if started <- err; err == nil {
			_ = p.command.Wait() // how it ended makes no difference
			p.Kill()
		}
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, commandsOut.Close(), repliesIn.Close())
	}
	p.Conn = newConn(repliesIn, commandsOut)
	return said, nil
}

// PID is the browser's main process.
func (p *Process) PID() int { return p.command.Process.Pid }

// Dir is a folder that this browser can read and write, even as a snap, and that
// goes with it. Downloads and copies for upload belong in folders inside it.
func (p *Process) Dir() string { return p.dir }

// Kill ends the browser's processes, and does not wait. It is done at the latest when
// the main one exits, since after that the system may give the family's number to another.
func (p *Process) Kill() { p.ending.Do(p.family.end) }

// Close ends every process of the browser and removes its profile. Nothing in
// the profile is worth a clean exit. It must not be called from an event's handler.
func (p *Process) Close() {
	p.closing.Do(func() {
		p.Kill()
		_ = p.pipe.Close()
		endStrays(p.dir)
		<-p.exited
		<-p.gone
		_ = remove(p.given) // what stays is swept up at the next start
	})
}

// tail keeps the end of what Chrome prints, for the error if it does not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 4000
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = slices.Delete(t.text, 0, max(0, len(t.text)-keep))
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
