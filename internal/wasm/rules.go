package wasm

import (
	"maps"
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const (
	hostModule = "mesh"
	abiExport  = "mesh_rt_abi"
	abiVersion = 6
	maxTables  = 4
	pageSize   = 64 << 10
)

// A shape is a signature in brief: i is i32, I is i64, and results follow ">".
type shape string

const abiShape shape = ">i"

// hostFunctions is all that meshd supplies.
var hostFunctions = map[string]shape{
	"info": "i>i", "ld8": "ii>i", "ld32": "ii>i", "ld64": "ii>I",
	"st8": "iii>", "st32": "iii>", "st64": "iiI>",
	"cas32": "iiii>i", "add32": "iii>i", "add64": "iiI>I",
	"read": "iiii>", "write": "iiii>",
	"peer": "i>i", "find": "ii>i", "prog_state": "i>i",
	"count": "ii>", "counter": "i>i",
	"input_pending": ">i", "input_pop": ">i", "respond": "i>", "exchange": "I>i",
	"pipe_push": "iii>i", "pipe_pop": "ii>i", "pipe_len": "i>i",
	"host_ns": ">I", "fault": "i>",
}

// neededExports is all that meshd looks up.
var neededExports = []struct {
	name  string
	kind  api.ExternType
	shape shape
}{
	{"memory", api.ExternTypeMemory, ""},
	{"mesh_init", api.ExternTypeFunc, ">"},
	{"mesh_task", api.ExternTypeFunc, "ii>i"},
	{abiExport, api.ExternTypeFunc, abiShape},
}

func (s shape) signature() signature {
	types := strings.NewReplacer("i", string(rune(api.ValueTypeI32)), "I", string(rune(api.ValueTypeI64)))
	params, results, _ := strings.Cut(types.Replace(string(s)), ">")
	return signature{[]api.ValueType(params), []api.ValueType(results)}
}

func (s shape) fits(got signature) bool {
	want := s.signature()
	return slices.Equal(got.params, want.params) && slices.Equal(got.results, want.results)
}

func kindName(kind api.ExternType) string {
	if kind == api.ExternTypeFunc {
		return "function"
	}
	return api.ExternTypeName(kind)
}

func (m *module) checkLimits(memoryLimit uint64) (faults []Fault) {
	for _, memory := range m.memories {
		if initial := uint64(memory.min) * pageSize; initial > memoryLimit {
			faults = append(faults, faultf(Limit, "", "its initial memory of %d pages needs mem_mb = %d, but mem_mb is %d",
				memory.min, (initial+1<<20-1)>>20, memoryLimit>>20))
		}
	}
	if len(m.tables) > maxTables {
		faults = append(faults, faultf(Limit, "", "it has %d tables; meshd allows %d", len(m.tables), maxTables))
	}
	return faults
}

func (m *module) checkExports() (faults []Fault) {
	for _, want := range neededExports {
		e, ok := m.export(want.name)
		switch {
		case !ok && want.kind == api.ExternTypeFunc:
			faults = append(faults, faultf(Export, want.name, "it does not export the function %s %v", want.name, want.shape.signature()))
		case !ok:
			faults = append(faults, faultf(Export, want.name, "it does not export its memory as %q", want.name))
		case e.kind != want.kind:
			faults = append(faults, faultf(Export, e.name, "the export %s is a %s; meshd needs a %s", e.name, kindName(e.kind), kindName(want.kind)))
		case e.kind == api.ExternTypeFunc && !want.shape.fits(m.signatureOf(e.index)):
			faults = append(faults, faultf(Export, e.name, "the export %s is %v; meshd needs %v", e.name, m.signatureOf(e.index), want.shape.signature()))
		}
	}
	return faults
}

func (m *module) checkImports() (faults []Fault) {
	for _, im := range m.imports {
		symbol := im.module + "." + im.name
		want, known := hostFunctions[im.name]
		switch {
		case im.module != hostModule || im.kind != api.ExternTypeFunc:
			faults = append(faults, faultf(Import, symbol, "it imports the %s %s; meshd supplies only functions of the module %q", kindName(im.kind), symbol, hostModule))
		case !known:
			hint := diag.DidYouMean(im.name, slices.Sorted(maps.Keys(hostFunctions)))
			faults = append(faults, faultf(Import, symbol, "it imports %s, which meshd does not supply%s", symbol, hint))
		case !want.fits(m.types[im.typ]):
			faults = append(faults, faultf(Import, symbol, "it imports %s as %v; meshd's is %v", symbol, m.types[im.typ], want.signature()))
		}
	}
	return faults
}
