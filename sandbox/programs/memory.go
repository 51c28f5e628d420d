package programs

import (
	"runtime"

	"github.com/tetratelabs/wazero/experimental"
)

// smallMemory is enough for most programs.
const smallMemory = 16 << 20

// linearMemory is a program's memory. It moves at most once, from a small block to
// the largest allowed, since growing by steps would hold two large copies at a time.
type linearMemory struct {
	most    uint64
	block   []byte
	refused bool
}

func (m *linearMemory) Allocate(_, _ uint64) experimental.LinearMemory { return m }

func (m *linearMemory) Reallocate(size uint64) []byte {
	if size > m.most {
		m.refused = true
		return nil
	}
	if m.block == nil || size > uint64(cap(m.block)) {
		room := min(smallMemory, m.most)
		if size > room {
			room = m.most
			runtime.GC() // an earlier run's block must be free first
		}
		m.block = append(make([]byte, 0, room), m.block...)
	}
	m.block = m.block[:size]
	return m.block
}

func (m *linearMemory) Free() { m.block = nil }
