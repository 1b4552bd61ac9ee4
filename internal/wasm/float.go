package wasm

import (
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

// helperPrefix starts the exported name of a function that flushes for itself.
const helperPrefix = "mesh_ftz_"

// flushing names the instructions whose counterparts on a GPU flush subnormals
// to zero. WebAssembly's never do.
var flushing = map[opcode]string{
	0x5b: "f32.eq", 0x5c: "f32.ne", 0x5d: "f32.lt", 0x5e: "f32.gt", 0x5f: "f32.le", 0x60: "f32.ge",
	0x8b: "f32.abs", 0x8c: "f32.neg", 0x8d: "f32.ceil", 0x8e: "f32.floor", 0x8f: "f32.trunc",
	0x90: "f32.nearest", 0x91: "f32.sqrt", 0x92: "f32.add", 0x93: "f32.sub", 0x94: "f32.mul",
	0x95: "f32.div", 0x96: "f32.min", 0x97: "f32.max", 0x98: "f32.copysign",
	0xb6: "f32.demote_f64", 0xbb: "f64.promote_f32",
}

// An offence is a flushing instruction outside the helpers.
type offence struct {
	function    uint32
	instruction string
	address     uint64 // from the start of the code section, as DWARF counts
}

func (m *module) checkFloats() (faults []Fault) {
	offences := m.offences()
	if len(offences) == 0 {
		return nil
	}
	names, lines := m.functionNames(), m.lineTable()
	for _, o := range offences {
		name, ok := names[o.function]
		if !ok {
			name = fmt.Sprintf("function %d", o.function)
		}
		f := faultf(Float, "", "%s in %s does not flush subnormals; it may stand only in a function exported as %s*", o.instruction, name, helperPrefix)
		f.Function, f.Instruction, f.Source = name, o.instruction, lines.place(o.address)
		faults = append(faults, f)
	}
	return faults
}

func (m *module) offences() (found []offence) {
	helpers := map[uint32]bool{}
	for _, e := range m.exports {
		if e.kind == api.ExternTypeFunc && strings.HasPrefix(e.name, helperPrefix) {
			helpers[e.index] = true
		}
	}
	for i, b := range m.bodies {
		function := uint32(len(m.functions) - len(m.bodies) + i)
		if helpers[function] {
			continue
		}
		for code := b.code; code.more(); {
			address := uint64(code.pos)
			if name, ok := flushing[code.instruction()]; ok {
				found = append(found, offence{function, name, address})
			}
		}
	}
	return found
}
