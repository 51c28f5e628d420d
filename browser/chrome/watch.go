package chrome

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"time"
)

// Limits bound one browser, in bytes. One that is not set has its default.
type Limits struct {
	Memory  int64 // of all its processes, without the program's own code
	Profile int64 // its cookies, storage and cache on disk
}

// The default limits leave room for a few heavy web applications.
const (
	DefaultMemory  = 3 << 30
	DefaultProfile = 1 << 30
)

// watchEvery is about the time in which a page can take another gigabyte.
const watchEvery = time.Second

// Watch returns at once, and from then on holds the browser to the limits. Past
// one, it calls exceeded with a reason such as "it used more than 3072 MiB of
// memory", and then closes the browser: so the reason is known before a call fails.
func (p *Process) Watch(limits Limits, exceeded func(reason string)) {
	if limits.Memory <= 0 {
		limits.Memory = DefaultMemory
	}
	if limits.Profile <= 0 {
		limits.Profile = DefaultProfile
	}
	go func() {
		ticker := time.NewTicker(watchEvery)
		defer ticker.Stop()
		for {
			select {
			case <-p.gone:
				return
			case <-ticker.C:
			}
			if reason := p.over(limits); reason != "" {
				exceeded(reason)
				p.Close()
				return
			}
		}
	}()
}

func (p *Process) over(limits Limits) (reason string) {
	switch {
	case p.family.memory() > limits.Memory:
		return fmt.Sprintf("it used more than %d MiB of memory", limits.Memory>>20)
	case sizeOf(profileIn(p.dir)) > limits.Profile:
		return fmt.Sprintf("its pages stored more than %d MiB on disk", limits.Profile>>20)
	}
	return ""
}

// sizeOf passes over the files that go while it counts.
func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
