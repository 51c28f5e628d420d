package programs

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"gatehouse/internal/plain"
	"gatehouse/sandbox/fault"
)

// largestKept bounds what a kept program takes from the memory of whatever the worker runs next.
const largestKept = 8 << 20

// Runner keeps the program that it compiled last, since compiling takes far longer than most runs.
// The zero value is ready. It serves one goroutine.
type Runner struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
	sum      [sha256.Size]byte
}

// Run runs a job from Pack to its end, however long that takes. The program gets half of
// memory; the rest is for its code, its streams and the compiler.
func (r *Runner) Run(ctx context.Context, call Call, input []byte, memory int64) (Exit, []byte, error) {
	if call.ProgramSize > largestKept {
		defer r.forget(ctx)
	}
	if err := r.compile(ctx, input[:call.ProgramSize]); err != nil {
		return Exit{}, nil, fault.New(fault.Invalid, "the file is not a WASI (preview 1) program: %s", firstLine(err))
	}
	space := &linearMemory{most: uint64(memory / 2)}
	var stdout, stderr stream
	// What is not named here is absent: there is no folder, variable or socket.
	config := wazero.NewModuleConfig().WithName("").WithArgs(call.Args...).
		WithStdin(bytes.NewReader(input[call.ProgramSize:])).WithStdout(&stdout).WithStderr(&stderr).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	err := r.start(experimental.WithMemoryAllocator(ctx, space), config, space)

	exit := Exit{StdoutSize: uint(len(stdout))}
	if status, ok := errors.AsType[*sys.ExitError](err); ok {
		exit.Code, err = status.ExitCode(), nil
	}
	switch {
	case errors.Is(err, errFlood):
		return Exit{}, nil, fault.New(fault.Limit, "the program wrote more than %dMiB to stdout or stderr; give it less at a time", maxOutput>>20)
	case space.refused && (err != nil || exit.Code != 0):
		return Exit{}, nil, fault.AtLimit("limits.memory", "the program needed more than %dMiB of memory (half of limits.memory); give it less at a time", space.most>>20)
	case err != nil:
		return Exit{}, nil, fault.New(fault.Invalid, "the program crashed (%s); its stderr: %q", firstLine(err), plain.Clip(string(stderr), 2<<10))
	}
	return exit, append(stdout, stderr...), nil
}

func (r *Runner) start(ctx context.Context, config wazero.ModuleConfig, space *linearMemory) (err error) {
	// wazero panics if it is refused the memory that a program begins with.
	defer func() {
		if problem := recover(); problem != nil {
			if !space.refused {
				panic(problem)
			}
			err = errors.ErrUnsupported
		}
	}()
	module, err := r.runtime.InstantiateModule(ctx, r.compiled, config)
	if err != nil {
		return err
	}
	return module.Close(ctx)
}

func (r *Runner) compile(ctx context.Context, program []byte) error {
	sum := sha256.Sum256(program)
	if r.compiled != nil && r.sum == sum {
		return nil
	}
	r.forget(ctx)
	*r = Runner{runtime: wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithDebugInfoEnabled(false)), sum: sum}
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, r.runtime); err != nil {
		return err
	}
	// A copy, since the compiled module points into it and would keep this run's stdin alive.
	compiled, err := r.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, 2), bytes.Clone(program))
	if err != nil {
		return err
	}
	if compiled.ExportedFunctions()["_start"] == nil {
		return errors.New("it has no _start function")
	}
	r.compiled = compiled
	return nil
}

func (r *Runner) forget(ctx context.Context) {
	if r.runtime != nil {
		_ = r.runtime.Close(ctx) // only memory is given back
	}
	*r = Runner{}
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return plain.Clip(line, 300)
}

var errFlood = errors.New("too much output")

// stream is a bounded stdout or stderr.
type stream []byte

// Write panics past the bound, which is how a host function ends a program. An error could be ignored.
func (s *stream) Write(p []byte) (int, error) {
	if len(*s)+len(p) > maxOutput {
		panic(errFlood)
	}
	*s = append(*s, p...)
	return len(p), nil
}
