// Package programs runs WASI programs, with arguments and the standard streams and nothing else.
//
// Load is for the core. Run is for the confined worker, whose watchdog keeps the time.
package programs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gatehouse/internal/textfile"
	"gatehouse/internal/tilde"
)

// JobKind names Run in the worker's table of jobs.
const JobKind = "program"

const (
	maxProgram = 64 << 20
	maxOutput  = 4 << 20 // of each stream
)

// Call is the head of a job, whose input is the program and then its stdin.
type Call struct {
	Args        []string `json:"args"` // the program's name first
	ProgramSize int      `json:"program_size"`
}

// Exit is the head of a job's output, which is stdout and then stderr.
type Exit struct {
	Code       uint32 `json:"code"`
	StdoutSize uint   `json:"stdout_size"`
}

// Pack returns the job that runs program.
func Pack(program []byte, args []string, stdin string) (Call, []byte) {
	return Call{Args: args, ProgramSize: len(program)}, append(slices.Clip(program), stdin...)
}

// Streams splits a job's output.
func (e Exit) Streams(output []byte) (stdout, stderr []byte) {
	size := min(e.StdoutSize, uint(len(output)))
	return output[:size], output[size:]
}

// Load reads a program's file. Hash the bytes that it returns and run the same ones, as the file may change.
func Load(file string) ([]byte, error) {
	file, err := tilde.Expand(file)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(file) {
		return nil, errors.New("its path must be a full one, or begin with ~/")
	}
	program, err := textfile.Read(file, maxProgram)
	// The path would show the agent the person's home folder.
	switch failure, hasPath := errors.AsType[*os.PathError](err); {
	case errors.Is(err, textfile.ErrNotRegular):
		return nil, errors.New("it is not a regular file")
	case errors.Is(err, textfile.ErrTooLarge):
		return nil, fmt.Errorf("it is larger than %dMiB", maxProgram>>20)
	case hasPath:
		return nil, failure.Err
	}
	return program, err
}
