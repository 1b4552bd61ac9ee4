package verify

import (
	"github.com/meshbuildprograms/mesh-build-programs/internal/ptx"
	"github.com/meshbuildprograms/mesh-build-programs/internal/wasm"
)

// looseFlags start the compiler flags that let it leave the float mode.
var looseFlags = []string{
	"-ffast-math", "-Ofast", "-funsafe-math-optimizations", "-ffp-model=fast", "-ffp-model=aggressive",
	"-ffp-contract=fast", "-ffp-contract=on", "-fapprox-func", "-freciprocal-math", "-fdenormal-fp-math",
}

const usualCauses = "look for __builtin_fmaf, inline assembly, or -ffast-math in a package's cflags"

func ptxFix(f ptx.Fault) string {
	switch f.Kind {
	case ptx.Syntax:
		return "build the image again; if it is built, look at its inline assembly"
	case ptx.Target:
		return "build it for the arch in MESH_PTX_ARCH, or set that to the arch it was built for"
	case ptx.Entry:
		return "define the kernel mesh_main with a 64-bit and a 32-bit parameter, as MESH_PROGRAM does"
	case ptx.ABI:
		return "define the 32-bit global MESH_RT_ABI as 6, as MESH_PROGRAM does"
	case ptx.Export:
		return "drop .visible from the inline assembly that declares it, or __attribute__((retain)) from its C"
	case ptx.Extern:
		return "define it, or depend on the package that does; there is no C library on the GPU, so put host code under #if !defined(__NVPTX__)"
	}
	switch f.Reason {
	case ptx.ReasonNarrow:
		return "compute in float or double: GPUs differ in narrower types"
	case ptx.ReasonApprox, ptx.ReasonFull:
		return "use C's own / and __builtin_sqrtf, and write other functions from + - * /; " + usualCauses
	case ptx.ReasonNoRule:
		return "compute it from + - * /, and add floats up in a fixed order rather than with an atomic"
	default:
		return "use C's own operators; " + usualCauses
	}
}

var wasmFixes = map[wasm.Kind]string{
	wasm.Invalid: "build it again, without flags such as -msimd128, -matomics or -pthread",
	wasm.Export:  "define it with __attribute__((export_name(...))), as MESH_PROGRAM does",
	wasm.Import:  "import only meshd's functions, from the module \"mesh\", with their exact types",
	wasm.ABI:     "make mesh_rt_abi return 6, as MESH_PROGRAM does",
	wasm.Limit:   "raise mem_mb in the manifest, or use less static memory; meshd allows 4 tables",
	wasm.Float:   "do f32 arithmetic in noinline helpers exported as mesh_ftz_*, or set float = \"ieee\" in a wasm-only manifest",
}
