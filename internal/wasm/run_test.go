package wasm

import (
	"runtime"
	"strings"
	"testing"
)

const (
	forever    = "\x03\x40\x0c\x00\x0b" // loop br 0 end
	mutableI32 = "\x7f\x01\x41\x00\x0b"
	huge       = "\xff\xff\xff\xff\x07" // 2^31-1, signed or not
	runaway    = "does not return within 10000000 steps"
)

func TestABI(t *testing.T) {
	for _, e := range []edit{
		{"other value", func(s *sample) { s.abi = "\x41\x05" }, "abi: mesh_rt_abi returns 5; meshd needs 6"},
		{"value from an import", func(s *sample) { s.abi = "\x10\x00" }, "abi: mesh_rt_abi returns 0; meshd needs 6"},
		{"value from data", func(s *sample) {
			s.data, s.abi = []string{"\x00\x41\x08\x0b" + sized("\x06")}, "\x41\x08\x28\x02\x00"
		}, ""},
		{"value from the start function", func(s *sample) {
			s.globals, s.start, s.init, s.abi = []string{mutableI32}, leb(1), "\x41\x06\x24\x00", "\x23\x00"
		}, ""},
		{"value after a long loop", func(s *sample) {
			// do { g++ } while (g < 6<<14); return g >> 14
			s.globals = []string{mutableI32}
			s.abi = "\x03\x40\x23\x00\x41\x01\x6a\x24\x00\x23\x00\x41\x80\x80\x06\x48\x0d\x00\x0b\x23\x00\x41\x0e\x76"
		}, ""},
		{"value from a fill", func(s *sample) { s.abi = "\x41\x00\x41\x06\x41\x20\xfc\x0b\x00\x41\x1f\x2d\x00\x00" }, ""},
		{"value from growing", func(s *sample) { s.abi = "\x41\x05\x40\x00\x1a\x3f\x00" }, ""},
		{"trap", func(s *sample) { s.abi = "\x00" }, "abi: mesh_rt_abi traps: unreachable"},
		{"trap at the start", func(s *sample) { s.start, s.init = leb(1), "\x00" }, "abi: the start function traps: unreachable"},
		{"data outside memory", func(s *sample) { s.data = []string{"\x00\x41\x7f\x0b" + sized("x")} }, "abi: the module cannot be started: ...out of bounds"},
	} {
		e.check(t, Limits{})
	}
}

func TestEndlessCodeIsStopped(t *testing.T) {
	for _, e := range []edit{
		{"loop", func(s *sample) { s.abi = forever + "\x41\x06" }, "abi: mesh_rt_abi " + runaway},
		{"loop at the start", func(s *sample) { s.start, s.init = leb(1), forever }, "abi: the start function " + runaway},
		{"loop that is never run", func(s *sample) { s.init = forever }, ""},
		{"recursion", func(s *sample) { s.abi = "\x10\x03" }, "abi: mesh_rt_abi traps: stack overflow"},
		{"tail recursion", func(s *sample) { s.abi = "\x12\x03" + strings.Repeat("\x01", 100) }, "abi: mesh_rt_abi " + runaway},
		{"loop of fills", func(s *sample) {
			s.memories[0], s.abi = "\x00\x11", "\x03\x40\x41\x00\x41\x00\x41\x80\x80\xc0\x00\xfc\x0b\x00\x0c\x00\x0b\x41\x06"
		}, "abi: mesh_rt_abi " + runaway},
	} {
		e.check(t, Limits{})
	}
}

func TestHugeDeclarationsCostLittle(t *testing.T) {
	for _, e := range []edit{
		{"memory", func(s *sample) { s.memories[0] = "\x00" + leb(65536) }, ""},
		{"growing memory", func(s *sample) { s.abi = "\x41\xe0\xd4\x03\x40\x00\x1a\x41\x06" }, ""},
		{"table", func(s *sample) { s.tables = []string{"\x70\x00" + leb(1<<27)} }, ""},
		{"growing table", func(s *sample) {
			s.tables, s.abi = []string{funcTable}, "\xd0\x70\x41\x80\x80\x80\x30\xfc\x0f\x00\x1a\x41\x06"
		}, ""},
		{"locals", func(s *sample) { s.locals = vec(huge + "\x7f") }, "invalid: ...too many locals"},
		{"parameters", func(s *sample) { s.types[2] = "\x60" + huge }, "invalid: ...cut off"},
		{"data segments", func(s *sample) { s.tail = "\x0b" + sized(huge) }, "invalid: ...cut off"},
		{"data", func(s *sample) { s.data = []string{"\x01" + huge} }, "invalid: ...cut off"},
		{"elements", func(s *sample) { s.elements = []string{"\x01\x00" + huge} }, "invalid: ...cut off"},
		{"branch table", func(s *sample) { s.init = "\x41\x00\x0e" + huge }, "invalid: ...cut off"},
		{"names", func(s *sample) { s.init, s.tail = f32Zero+"\x8c\x1a", custom("name", "\x01"+sized(huge)) }, "float: ..."},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		e.check(t, Limits{MemMB: 4096})
		runtime.ReadMemStats(&after)
		if mb := (after.TotalAlloc - before.TotalAlloc) >> 20; mb > 32 {
			t.Errorf("%s: allocated %d MB", e.name, mb)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	image := goodSample().bytes()
	for b.Loop() {
		if faults := Check(b.Context(), image, Limits{}); faults != nil {
			b.Fatal(faults)
		}
	}
}
