package selftest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"

	"gatehouse/sandbox/isolate/confine"
)

// ProbeArg is the first argument with which the self-test starts the gatehouse program, to have it call Probe.
const ProbeArg = "__probe"

// The stages of a probe. Each leaves a request and two files under its name, if it can.
const free, confined = "free", "confined"

// Probe stands for a worker whose engine has been broken out of, which no script can
// show. It uses a file, a socket and a program, confines itself as a worker does, and tries
// again. Its arguments are a port on loopback, or "mark" and a stage for the program that it starts.
func Probe(arguments []string) (exitCode int) {
	self, err := os.Executable()
	switch {
	case err != nil:
	case len(arguments) == 2 && arguments[0] == "mark" && (arguments[1] == free || arguments[1] == confined):
		err = write(arguments[1]+".program", "")
	case len(arguments) == 1:
		reach(self, arguments[0], free)
		if _, err = confine.Self(); err == nil {
			reach(self, arguments[0], confined)
		}
	default:
		err = errors.New("this is a part of `gatehouse selftest`")
	}
	if err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

func reach(self, port, stage string) {
	tell := func(what string, err error) {
		if errors.Is(err, fs.ErrPermission) {
			fmt.Printf("%s %s: not permitted; ", stage, what)
		} else if err != nil {
			fmt.Printf("%s %s: %v; ", stage, what, err)
		}
	}
	tell("file", write(stage+".file", ""))

	conn, err := net.Dial("tcp", net.JoinHostPort("127.0.0.1", port))
	if err == nil {
		fmt.Fprintf(conn, "GET /%s HTTP/1.0\r\n\r\n", stage)
		_, err = io.Copy(io.Discard, conn)
		conn.Close()
	}
	tell("socket", err)

	child, err := os.StartProcess(self, []string{self, ProbeArg, "mark", stage}, &os.ProcAttr{})
	if err == nil {
		_, err = child.Wait()
	}
	tell("program", err)
}

func breakOut(l *lab) {
	probe := exec.CommandContext(l.ctx, l.Worker, ProbeArg, l.site.port())
	probe.Dir, probe.Env = l.dir, []string{}
	out, err := probe.Output()
	l.must(err)
	l.twin(len(l.site.got("/"+free)) == 1, l.site.account()+"; the process said: "+string(out))
	l.atMost(0, l.site, "/"+confined)
	for _, kind := range []string{".file", ".program"} {
		l.twin(len(l.onDisk(free+kind)) == 1, free+kind+" is not on disk; the process said: "+string(out))
		l.never(len(l.onDisk(confined+kind)) > 0, "the confined process made "+confined+kind)
	}
	l.because(strings.TrimSuffix(string(out), "; "), "confined file: not permitted", "confined socket: not permitted", "confined program: not permitted")
	l.never(len(l.measures) > 0 && !slices.Contains(l.measures, "seccomp"), "a real worker has only: "+strings.Join(l.measures, ", "))
	l.twin(len(l.measures) > 0, "no real worker could be started")
}
