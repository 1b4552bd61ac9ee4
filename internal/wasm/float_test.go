package wasm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const (
	f32Zero = "\x43\x00\x00\x00\x00"
	product = f32Zero + f32Zero + "\x94\x1a"
)

var floatEdits = []edit{
	{"product", func(s *sample) { s.init = product },
		"float: f32.mul in mesh_init does not flush subnormals; it may stand only in a function exported as mesh_ftz_*"},
	{"each instruction", func(s *sample) { s.init, s.task = product+product, f32Zero+f32Zero+"\x5d" },
		"float: f32.mul in mesh_init...\nfloat: f32.mul in mesh_init...\nfloat: f32.lt in mesh_task..."},
	{"exported helper", func(s *sample) { s.init, s.exports = product, append(s.exports, exportOf("mesh_ftz_mul", 1)) }, ""},
	{"helper in name only", func(s *sample) {
		s.init, s.tail = product, custom("name", "\x01"+sized(vec(leb(1)+sized("mesh_ftz_mul"))))
	},
		"float: f32.mul in mesh_ftz_mul..."},
	{"helper's name on a global", func(s *sample) {
		s.init, s.globals, s.exports = product, []string{mutableI32, mutableI32}, append(s.exports, sized("mesh_ftz_g")+"\x03\x01")
	}, "float: f32.mul in mesh_init..."},
	{"nameless function", func(s *sample) { s.init, s.exports = product, slices.Delete(s.exports, 1, 2) }, "export: ...\nfloat: f32.mul in function 1..."},
	{"opcodes as immediates", func(s *sample) {
		s.locals = vec("\x94\x01\x7f")
		s.init = "\x43\x92\x93\x94\x95\x1a" + // f32.const
			"\x44\x5b\x5c\x5d\x5e\x5f\x60\xb6\xbb\x1a" + // f64.const
			"\x42\x94\x92\x5b\x1a" + // i64.const
			"\x20\x5b\x2a\x02\x94\x5d\x1a" + // local.get, f32.load
			"\x02\x40\x41\x00\x0e\x01\x00\x00\x0b" // br_table
		s.data = []string{"\x01" + sized(product)}
	}, ""},
	{"damaged DWARF", func(s *sample) {
		s.init, s.tail = product, custom(".debug_info", "\x08\x00\x00\x00\x04\x00\x00\x00\x00\x00\x04\x01")+custom(".debug_abbrev", "\x01\x11\x00\x00\x00\x00")
	}, "float: f32.mul in mesh_init..."},
}

func TestFloatGuard(t *testing.T) {
	for _, e := range floatEdits {
		e.check(t, Limits{})
	}
	edit{"ieee", func(s *sample) { s.init = product }, ""}.check(t, Limits{IEEE: true})
}

func TestGuardedOpcodes(t *testing.T) {
	for op := 0x45; op <= 0xc4; op++ {
		s := goodSample()
		s.init = string([]byte{0x00, byte(op), 0x1a}) // after unreachable, any operands will do
		var want []Kind
		if 0x5b <= op && op <= 0x60 || 0x8b <= op && op <= 0x98 || op == 0xb6 || op == 0xbb {
			want = []Kind{Float}
		}
		var got []Kind
		for _, f := range Check(t.Context(), s.bytes(), Limits{}) {
			got = append(got, f.Kind)
		}
		if !slices.Equal(got, want) {
			t.Errorf("opcode %#x: got %v, want %v", op, got, want)
		}
	}
}

// compile builds testdata/program.c.
func compile(t *testing.T, flags ...string) []byte {
	t.Helper()
	for _, name := range []string{"clang-22", "clang-19", "clang"} {
		clang, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		out := filepath.Join(t.TempDir(), "program.wasm")
		// Where conversions trap, clang guards each with f32.abs and f32.lt.
		// Without -O, it does not pass the module through wasm-opt.
		args := append([]string{"--target=wasm32", "-mnontrapping-fptoint", "-nostdlib", "-Wl,--no-entry", "testdata/program.c", "-o", out}, flags...)
		if output, err := exec.CommandContext(t.Context(), clang, args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", name, err, output)
		}
		image, err := os.ReadFile(out)
		if err != nil {
			t.Fatal(err)
		}
		return image
	}
	t.Fatal("this test needs clang and wasm-ld: none of clang-22, clang-19 and clang is on PATH")
	return nil
}

func TestFloatFaultsNameTheirSource(t *testing.T) {
	want := []Fault{
		{Kind: Float, Function: "scale", Instruction: "f32.mul", Source: diag.Place{File: "testdata/program.c", Line: 13}},
		{Kind: Float, Function: "third", Instruction: "f32.div", Source: diag.Place{File: "testdata/third.h", Line: 2}},
	}
	for _, flags := range [][]string{
		{"-gline-tables-only"},
		{"-gdwarf-4", "-fdebug-compilation-dir=."},
		{"-gdwarf-5"},
	} {
		got := Check(t.Context(), compile(t, flags...), Limits{})
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Fault{}, "Message")); diff != "" {
			t.Errorf("%v (-want +got):\n%s", flags, diff)
		}
	}
}
