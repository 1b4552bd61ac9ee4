package e2e

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	p := s.with("MESH_TRACE=trace.json").start("-target", "watch")
	answers := func(entry string, want uint32) {
		t.Helper()
		eventually(t, "watch to publish "+entry, func() bool { return s.answer(entry) == want })
	}
	answers("cpu", 105)

	s.replace("packages/lib/include/lib.h", "100", "200")
	answers("cpu", 205)
	answers("both-v", 203)

	// An editor that saves by rename.
	s.write("packages/lib/src/.lib.c.tmp", "unsigned scale(unsigned x) { return x; }\n")
	must(t, os.Rename(s.path("packages/lib/src/.lib.c.tmp"), s.path("packages/lib/src/lib.c")))
	answers("cpu", 3)

	// Errors, in a source and in the root's own file.
	s.replace("programs/cpu-wasm/src/main.c", "+ 2", "+ oops")
	eventually(t, "the compiler's error", func() bool { return strings.Contains(p.stderr.String(), "undeclared identifier") })
	s.replace("sexc.json", "{", "{,")
	eventually(t, "the root's error", func() bool { return strings.Contains(p.stderr.String(), "error: sexc.json:1") })
	s.replace("programs/cpu-wasm/src/main.c", "oops", "10")
	s.replace("sexc.json", "{,", "{")
	answers("cpu", 11)

	// A new program in new folders, and then an edit inside them.
	s.write("programs/new-wasm/src/deep/main.c", "#include \"lib.h\"\nstatic unsigned task(unsigned x) { return x + 40; }\nPROGRAM(task)\n")
	s.write("programs/new-wasm/sexc.json", `{"name": "new", "kind": "wasm", "dependencies": {"@t/lib": "workspace:*"}}`)
	s.write("programs/new-wasm/program.toml", "name = \"new\"\nabi = 6\nbackends = [\"wasm\"]\n")
	answers("new", 41)
	s.replace("programs/new-wasm/src/deep/main.c", "40", "50")
	answers("new", 51)

	// Neither its own output nor an editor's litter starts another build. The pause
	// can only make this test miss a fault, not invent one.
	eventually(t, "watch to wait", func() bool {
		before := p.stderr.String()
		time.Sleep(1200 * time.Millisecond)
		return strings.HasSuffix(before, "Ctrl-C stops\n") && before == p.stderr.String()
	})
	builds := strings.Count(p.stderr.String(), "done:")
	s.write("packages/lib/src/.lib.c.swp", "")
	time.Sleep(1200 * time.Millisecond)
	must(t, p.Process.Signal(os.Interrupt))
	p.finish(0).says("done:", builds)
	isEmpty(t, s.temp)
}

func TestCompDBSatisfiesClangd(t *testing.T) {
	t.Parallel()
	clangd := need(t, "clangd-19", "clangd-22", "clangd")
	s := baseSite(t)
	// Each source is wrong for any other target, and without its package's flags.
	sources := map[string]string{"gpu": "__NVPTX__", "cpu-wasm": "__wasm32__", "worker": "__STDC_HOSTED__"}
	for folder, macro := range sources {
		s.replace("programs/"+folder+"/sexc.json", `"kind"`, `"cflags": ["-DOWN=1"], "kind"`)
		_ = replaceInFile(s.path("programs/"+folder+"/sexc.json"), `"cflags": [],`, "") // not all have the key
		s.replace("programs/"+folder+"/src/main.c", "static", "_Static_assert(OWN && "+macro+", \"\");\nstatic")
	}
	check := func(folder string) *process {
		return s.command(clangd, "--check="+s.path("programs/"+folder+"/src/main.c"), "--check-locations=0")
	}
	check("gpu").finish(3)
	s.build("-target", "compdb")
	for folder := range sources {
		check(folder).finish(0).says("0 errors", 1).says("Compile command from CDB", 1)
	}

	var commands []struct {
		Directory, File string
		Arguments       []string
	}
	must(t, json.Unmarshal(exampleFile(t, s.path("compile_commands.json")), &commands))
	library := 0
	for _, c := range commands {
		if strings.HasSuffix(c.File, "lib.c") {
			library++
			s.command(c.Arguments[0], slices.Concat(c.Arguments[1:], []string{"-o", os.DevNull})...).finish(0)
		}
	}
	if library != 3 {
		t.Errorf("the library's source has %d commands, want one for each target", library)
	}
}
