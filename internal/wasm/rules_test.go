package wasm

import (
	"slices"
	"strings"
	"testing"
)

const funcTable = "\x70\x00\x01"

var ruleEdits = []edit{
	{"good", func(*sample) {}, ""},

	{"ill-typed code", func(s *sample) { s.task = "\x42\x00" }, "invalid: ...cannot use i64"},
	{"no such type", func(s *sample) { s.imports[0] = importOf("mesh", "info", 9) }, "invalid: ...type 9, which does not exist"},
	{"no such function", func(s *sample) { s.exports[1] = exportOf("mesh_init", 9) }, "invalid: ...unknown function"},
	{"no such global", func(s *sample) { s.init = "\x23\x00\x1a" }, "invalid: ...global"},
	{"repeated section", func(s *sample) { s.tail = "\x01\x01\x00" }, "invalid: ...section 1 is unknown, repeated or out of order"},
	{"unknown opcode", func(s *sample) { s.init = "\xff" }, "invalid: ...the opcode 0xff is unknown"},
	{"SIMD code", func(s *sample) { s.init = "\xfd\x0c" + strings.Repeat("\x00", 16) + "\x1a" }, "invalid: ...it uses SIMD, which meshd lacks"},
	{"SIMD local", func(s *sample) { s.locals = vec("\x01\x7b") }, "invalid: ...it uses SIMD"},
	{"atomics", func(s *sample) { s.init = "\xfe\x03\x00" }, "invalid: ...it uses threads"},
	{"shared memory", func(s *sample) { s.memories[0] = "\x03\x01\x01" }, "invalid: ...it uses threads"},
	{"memory64", func(s *sample) { s.memories[0] = "\x04\x01" }, "invalid: ...it uses memory64"},
	{"second memory", func(s *sample) { s.memories = append(s.memories, "\x00\x01") }, "invalid: ...it uses a second memory"},
	{"exceptions", func(s *sample) { s.init = "\x06\x40\x0b" }, "invalid: ...it uses exception handling"},
	{"later features", func(s *sample) {
		s.globals = []string{"\x7f\x00\x41\x02\x41\x03\x6c\x0b"} // 2 * 3
		s.init = "\x41\x00\x41\x00\x41\x00\xfc\x0a\x00\x00"      // memory.copy
		s.task = "\x12\x00"                                      // return_call
		s.abi = "\x23\x00\xc0"                                   // i32.extend8_s
	}, ""},
	{"each kind of element segment", func(s *sample) {
		const at, indices, expressions = "\x41\x00\x0b", "\x01\x01", "\x01\xd2\x01\x0b"
		s.tables = []string{funcTable}
		s.elements = []string{
			"\x00" + at + indices, "\x01\x00" + indices, "\x02\x00" + at + "\x00" + indices, "\x03\x00" + indices,
			"\x04" + at + expressions, "\x05\x70" + expressions, "\x06\x00" + at + "\x70" + expressions, "\x07\x70" + expressions,
		}
	}, ""},
	{"damaged custom sections", func(s *sample) { s.tail = custom("name", "\x01\x7f") + custom("empty", "") }, ""},

	{"memory at the limit", func(s *sample) { s.memories[0] = "\x01" + leb(32) + leb(65536) }, ""},
	{"memory over the limit", func(s *sample) { s.memories[0] = "\x00" + leb(33) }, "limit: its initial memory of 33 pages needs mem_mb = 3, but mem_mb is 2"},
	{"four tables", func(s *sample) { s.tables = slices.Repeat([]string{funcTable}, 4) }, ""},
	{"five tables", func(s *sample) { s.tables = slices.Repeat([]string{funcTable}, 5) }, "limit: it has 5 tables; meshd allows 4"},

	{"further exports", func(s *sample) { s.init, s.exports = "\x00", append(s.exports, exportOf("_start", 1)) }, ""},
	{"names but no exports", func(s *sample) { s.exports, s.tail = nil, custom("x", "memory mesh_init mesh_task mesh_rt_abi") }, `
export: it does not export its memory as "memory"
export: it does not export the function mesh_init ()
export: it does not export the function mesh_task (i32, i32) -> i32
export: it does not export the function mesh_rt_abi () -> i32`},
	{"memory is a function", func(s *sample) { s.exports[0] = exportOf("memory", 1) }, "export: the export memory is a function; meshd needs a memory"},
	{"mistyped task", func(s *sample) { s.exports[2] = exportOf("mesh_task", 1) }, "export: the export mesh_task is (); meshd needs (i32, i32) -> i32"},
	{"mistyped ABI", func(s *sample) { s.exports[3] = exportOf("mesh_rt_abi", 1) }, "export: the export mesh_rt_abi is (); meshd needs () -> i32"},

	{"other module", func(s *sample) { s.imports[0] = importOf("env", "input_pop", typeABI) },
		`import: it imports the function env.input_pop; meshd supplies only functions of the module "mesh"`},
	{"imported memory", func(s *sample) {
		s.memories, s.imports = nil, append(s.imports, sized("mesh")+sized("read")+"\x02\x00\x01")
	},
		`import: it imports the memory mesh.read; meshd supplies only functions of the module "mesh"`},
	{"unknown import", func(s *sample) { s.imports[0] = importOf("mesh", "input_pip", typeABI) },
		`import: it imports mesh.input_pip, which meshd does not supply; did you mean "input_pop"?`},
	{"mistyped import", func(s *sample) { s.imports[0] = importOf("mesh", "st64", typeABI) },
		"import: it imports mesh.st64 as () -> i32; meshd's is (i32, i32, i64)"},

	{"faults of several rules", func(s *sample) {
		s.memories[0], s.imports[0], s.abi, s.init = "\x00\x7f", importOf("env", "f", typeABI), "\x41\x05", f32Zero+"\x8c\x1a"
	}, "limit: ...\nimport: ...\nabi: ...\nfloat: ..."},
}

func TestRules(t *testing.T) {
	for _, e := range ruleEdits {
		e.check(t, Limits{MemMB: 2})
	}
}

func TestDefaultMemoryLimit(t *testing.T) {
	edit{"65 MB", func(s *sample) { s.memories[0] = "\x00" + leb(65*16) }, "limit: ...needs mem_mb = 65, but mem_mb is 64"}.check(t, Limits{})
}

func TestEveryPrefixIsRefused(t *testing.T) {
	s := goodSample()
	declared := len(s.bytes())
	s.data = []string{"\x00\x41\x00\x0b" + sized("hello")}
	image := s.bytes()
	for n := range len(image) + 1 {
		// Nothing refers to the data section, so it may be absent, but only whole.
		accepted, want := Check(t.Context(), image[:n], Limits{}) == nil, n == declared || n == len(image)
		if accepted != want {
			t.Errorf("accepted = %v for the first %d of %d bytes", accepted, n, len(image))
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, e := range slices.Concat(ruleEdits, floatEdits) {
		f.Add(e.bytes())
	}
	f.Fuzz(func(t *testing.T, image []byte) {
		faults := Check(t.Context(), image, Limits{})
		invalid := slices.ContainsFunc(faults, func(f Fault) bool { return f.Kind == Invalid })
		if invalid && len(faults) > 1 {
			t.Fatalf("an invalid module has other faults: %+v", faults)
		}
		if m, _ := decode(image); !invalid && m.canProbe() {
			requireValidProbe(t, m)
		}
	})
}

func requireValidProbe(t *testing.T, m *module) {
	t.Helper()
	probe, err := decode(m.probe())
	if err == nil {
		err = validate(t.Context(), probe)
	}
	if err != nil {
		t.Fatalf("the probe of a valid module is invalid: %v", err)
	}
}
