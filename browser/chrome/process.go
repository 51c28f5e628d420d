package chrome

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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
	// Dir is an empty folder for all that Chrome writes. Close removes it.
	Dir   string
	Flags []string // added to the usual ones
}

// Process is one running Chrome with a profile of its own.
type Process struct {
	*Conn
	Product string // its name and version

	dir     string
	command *exec.Cmd
	exited  chan struct{}
	closing sync.Once
}

// Start starts Chrome with no tab open.
func Start(ctx context.Context, options Options) (*Process, error) {
	p := &Process{dir: options.Dir, exited: make(chan struct{})}
	said, err := p.launch(options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", options.Path, err), os.RemoveAll(options.Dir))
	}
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	version, err := Call(ctx, p.Browser(), browser.GetVersion, cdp.Empty{})
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("%s did not start (%w). It said: %s", options.Path, err, plain.Text(strings.TrimSpace(said.String())))
	}
	p.Product = version.Product
	return p, nil
}

func (p *Process) launch(options Options) (*tail, error) {
	profile := filepath.Join(options.Dir, "profile")
	if err := writeProfile(profile); err != nil {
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
	p.command = exec.Command(options.Path, slices.Concat(flags(profile), options.Flags)...)
	p.command.Env, p.command.Dir, p.command.Stderr, p.command.WaitDelay = environment(options.Dir), options.Dir, said, time.Second
	prepare(p.command, commandsIn, repliesOut)
	started := make(chan error)
	go func() {
		// Where Chrome is made to die with its parent, the parent is this thread.
		runtime.LockOSThread()
		defer close(p.exited)
		err := p.command.Start()
		if started <- err; err == nil {
			_ = p.command.Wait() // it always ends by being killed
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

// Close ends every process of the browser and removes its profile. Nothing in
// the profile is worth a clean exit.
func (p *Process) Close() {
	p.closing.Do(func() {
		kill(p.command.Process)
		_ = p.pipe.Close()
		<-p.exited
		<-p.gone
		// A dying child may write one last file. What still stays is swept up at the next start.
		for try := 0; os.RemoveAll(p.dir) != nil && try < 20; try++ {
			time.Sleep(10 * time.Millisecond)
		}
	})
}

// tail keeps the end of what Chrome prints, for the error if it does not start.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 2000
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
