package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// letters says which files an entry has: T manifest, P ptx, W wasm, B binary, H source.hash.
func letters(out, entry string) (got string) {
	for i, file := range []string{"program.toml", entry + ".ptx", entry + ".wasm", hostTriple() + "/" + entry, "source.hash"} {
		if _, err := os.Stat(filepath.Join(out, entry, file)); err == nil {
			got += "TPWBH"[i : i+1]
		}
	}
	return got
}

// checkSwitches tests every cell of the table of switches. The entries are a GPU
// program, one with wasm too, a wasm-only one, a native one, and one for another OS.
func checkSwitches(t *testing.T, s *site, entries ...string) {
	t.Helper()
	for variable, want := range map[string][]string{
		"NO_SWITCH":        {"TP", "TPW", "TW", "TBH", "TH"},
		"MESH_SKIP_WASM":   {"TP", "TP", "T", "TBH", "TH"},
		"MESH_NATIVE_ONLY": {"", "", "T", "TBH", "TH"},
		"MESH_WASM_ONLY":   {"T", "TW", "TW", "", ""},
	} {
		out := t.TempDir()
		switched := s.with(variable+"=1", "MESH_PROGRAMS_OUT="+out)
		switched.build()
		switched.build("-target", "check")
		var got []string
		for _, entry := range entries {
			got = append(got, letters(out, entry))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", variable, diff)
		}
		// What a switch leaves out stays as it was.
		s.build()
		before := listOf(t, s.out())
		s.with(variable + "=1").build()
		if diff := cmp.Diff(before, listOf(t, s.out())); diff != "" {
			t.Errorf("%s changed a full catalog: %s", variable, diff)
		}
	}
}

func TestSwitches(t *testing.T) {
	t.Parallel()
	checkSwitches(t, baseSite(t), "gpu", "both", "cpu", "worker", "mac")
}

func TestRealManifests(t *testing.T) {
	t.Parallel()
	s := emptySite(t)
	must(t, os.CopyFS(s.root, os.DirFS(sharedData(t, "alpha-c-mesh"))))
	runtime, err := os.ReadFile(filepath.Join(shared, "base/packages/rt/include/rt.h"))
	must(t, err)
	packages, err := filepath.Glob(s.path("*/*/sexc.json"))
	must(t, err)
	for i, file := range packages {
		dir, _ := filepath.Rel(s.root, filepath.Dir(file))
		if strings.HasPrefix(dir, "programs/") {
			s.write(dir+"/src/main.c", fmt.Sprintf("%s\nstatic unsigned task(unsigned x) { return x + %d; }\nPROGRAM(task)\n",
				strings.TrimPrefix(string(runtime), "#pragma once")+"unsigned both(unsigned x) { return as_bits(as_float(x)); }", i))
		} else {
			s.write(dir+"/src/lib.c", fmt.Sprintf("int library%d(void) { return 0; }\n", i))
		}
	}
	s.build("-strict").says("warning", 0).says("skipped", 5)
	count := map[rune]int{}
	programs, err := filepath.Glob(s.path("programs/*/program.toml"))
	must(t, err)
	for _, manifest := range programs {
		for _, letter := range letters(s.out(), filepath.Base(filepath.Dir(manifest))) {
			count[letter]++
		}
	}
	if diff := cmp.Diff(map[rune]int{'T': 15, 'P': 12, 'W': 6, 'B': 3, 'H': 3}, count); diff != "" {
		t.Errorf("programs with each file: %s", diff)
	}
	if entries, _ := os.ReadDir(s.out()); len(entries) != 22 {
		t.Errorf("%d entries, want 22", len(entries))
	}

	// The real workspace has no program for two of the table's columns.
	s.write("programs/probe-wasm/program.toml", "name = \"probe\"\nabi = 6\nbackends = [\"wasm\"]\n")
	s.replace("programs/gemm/program.toml", "name ", "# build-os: Darwin\nname ")
	checkSwitches(t, s, "doom", "tick-w", "probe", "pipesink", "gemm")
}

func TestCheckoutsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	var outs []string
	for _, folder := range []string{"plain", "Ünï cödé/répertoire à moi"} {
		s := emptySite(t).cold()
		s.root = filepath.Join(s.root, folder)
		must(t, os.CopyFS(s.root, os.DirFS(filepath.Join(repository, "testdata", "workspace"))))
		must(t, os.RemoveAll(s.path("out")))
		s.replace("sexc.json", `"-O2"`, `"-O2", "-g"`) // debug information is where paths get in
		s.build("-C", s.root)
		outs = append(outs, s.out())
	}
	sameTree(t, outs[0], outs[1])
}
