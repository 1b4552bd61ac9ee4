package wasm

import (
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// maxMemory is all that a 32-bit module can address.
const maxMemory = 1 << 32

// A mapping is a probe's linear memory, outside Go's heap. The system backs
// only the pages that are touched, so a module that declares gigabytes costs
// no more than any other.
type mapping []byte

func mapMemory(size uint64) (mapping, error) {
	return syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
}

func (m mapping) unmap() error { return syscall.Munmap(m) }

// Allocate gives the mapping itself: a module has only one memory.
func (m mapping) Allocate(_, _ uint64) experimental.LinearMemory { return m }

// Reallocate gives the first size bytes, or nil to make memory.grow fail.
func (m mapping) Reallocate(size uint64) []byte {
	if size > uint64(len(m)) {
		return nil
	}
	return m[:size:size]
}

// Free leaves the work to unmap, as wazero does not call it on every path.
func (mapping) Free() {}
