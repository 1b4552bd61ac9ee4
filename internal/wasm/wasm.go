// Package wasm judges a WebAssembly image as meshd's loader will: a valid
// module, with the exports that meshd calls, only the imports that it supplies,
// and no f32 arithmetic that would keep a subnormal. wazero validates the module
// and runs mesh_rt_abi. A small decoder of our own goes first, to see what wazero
// does not show (instructions, tables), and to refuse a count that the bytes
// cannot back before wazero allocates for it.
package wasm

import (
	"cmp"
	"context"
	"slices"
)

// Limits is what a manifest says about its image.
type Limits struct {
	MemMB uint32 // mem_mb; 0 stands for meshd's default
	IEEE  bool   // float = "ieee", which lifts the float guard
}

const defaultMemMB = 64

// Check returns the faults of image under limits. An image that is not a valid
// module has that one fault. Check ends soon whatever the image's code does,
// and its verdict never depends on the clock.
func Check(ctx context.Context, image []byte, limits Limits) []Fault {
	memoryLimit := uint64(cmp.Or(limits.MemMB, defaultMemMB)) << 20
	m, err := decode(image)
	if err == nil {
		err = validate(ctx, m)
	}
	if err != nil {
		return []Fault{faultf(Invalid, "", "not a WebAssembly module that meshd can load: %v", err)}
	}
	faults := slices.Concat(m.checkLimits(memoryLimit), m.checkExports(), m.checkImports(), m.checkABI(ctx, memoryLimit))
	if !limits.IEEE {
		faults = append(faults, m.checkFloats()...)
	}
	return faults
}
