package toolchain

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func FuzzDepfile(f *testing.F) {
	f.Add("a b#c$d.h", "e:f.h")
	f.Add("$$ ", "é")
	f.Fuzz(func(t *testing.T, a, b string) {
		parseDepfile(a)
		if a == "" || b == "" || strings.ContainsAny(a+b, "\\\n") {
			return // the tools cannot spell these
		}
		escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace
		if got := parseDepfile("object: " + escape(a) + " \\\n  " + escape(b) + "\n\nnext:\n"); !slices.Equal(got, []string{a, b}) {
			t.Errorf("got %q", got)
		}
	})
}

func TestScanText(t *testing.T) {
	for text, want := range map[string]scan{
		"#if __has_include(<a/b.h>) || __has_include_next ( \"c.h\" )": {names: []string{"a/b.h", "c.h"}},
		"#if __has_\\\ninclude(\"a.h\")":                               {names: []string{"a.h"}},
		"#ifdef __has_include\n#if defined(__has_embed)":               {},
		"#if __has_include(NAME)":                                      {anyName: true},
		"#define HAS __has_include":                                    {anyName: true},
		`asm(".incbin \"x\"");`:                                        {assembles: true},
	} {
		if diff := cmp.Diff(want, scanText(text), cmp.AllowUnexported(scan{})); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func FuzzAssembledNames(f *testing.F) {
	f.Add("data/a b.bin", `'"'; "\\"`)
	f.Add("x", "__has_include(")
	f.Fuzz(func(t *testing.T, name, before string) {
		scanText(before)
		if name == "" || strings.ContainsAny(name, "\"\\\n") || strings.Contains(strings.ToLower(name), ".inc") {
			return
		}
		source := before + "\n\n" + `asm("\t.incbin\t" "\"" "` + name + `\"\n");`
		if got := assembledNames(joinLiterals(source)); !slices.Contains(got, name) {
			t.Errorf("got %q from %s", got, source)
		}
	})
}

// bitcode compiles with each LLVM that is installed.
func bitcode(tb testing.TB) (files [][]byte) {
	tb.Helper()
	const source = `int used(void); extern int data; static int local(void) { return used() + data; }
		__attribute__((weak)) int fallback(void) { return local(); } int strong = 1;`
	for _, name := range []string{"clang-19", "clang-22", "/opt/homebrew/opt/llvm/bin/clang", "/usr/local/opt/llvm/bin/clang"} {
		cmd := exec.Command(name, "-target", ptxTriple, "-march=sm_75", "--cuda-feature=+ptx63", "-emit-llvm", "-c", "-x", "c", "-", "-o", "-")
		cmd.Stdin = strings.NewReader(source)
		if out, err := cmd.Output(); err == nil {
			files = append(files, out)
		}
	}
	if files == nil {
		tb.Fatal("no clang is installed; go tool mage setup installs one")
	}
	return files
}

func TestBitcodeSymbols(t *testing.T) {
	for _, file := range bitcode(t) {
		got, ok := bitcodeSymbols(file)
		want := symbols{uses: []string{"used", "data"}, weak: []string{"fallback"}, strong: []string{"strong"}}
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(symbols{})); !ok || diff != "" {
			t.Errorf("%v: %s", ok, diff)
		}
		for n := range len(file) {
			if _, ok := bitcodeSymbols(file[:n]); ok {
				t.Fatalf("the first %d of %d bytes were taken for a table", n, len(file))
			}
		}
	}
}

func FuzzBitcodeSymbols(f *testing.F) {
	for _, file := range bitcode(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		s, _ := bitcodeSymbols(file)
		for _, name := range slices.Concat(s.uses, s.weak, s.strong) {
			if !strings.Contains(string(file), name) {
				t.Errorf("%q is not in the file", name)
			}
		}
	})
}

func TestNeeded(t *testing.T) {
	objects := []string{"own", "idle", "entry", "default", "override", "helper", "export"}
	got := needed(objects, []symbols{
		{}, {strong: []string{"idle"}, uses: []string{"absent"}},
		{strong: []string{"mesh_main"}, uses: []string{"f", "g"}},
		{weak: []string{"f", "h"}}, {strong: []string{"h"}}, {strong: []string{"g"}}, {root: true},
	}, 1)
	if want := []string{"own", "entry", "default", "override", "helper", "export"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEnvIsAnAllowList(t *testing.T) {
	got := NewEnv([]string{"CPATH=x", "PATH=p", "CCC_OVERRIDE_OPTIONS=x", "CCACHE_DIR=d", "MESH_REMOTE_CACHE_TOKEN=x", "LIBRARY_PATH=x", "PATHS=x"})
	if !slices.Equal(got, Env{"CCACHE_DIR=d", "PATH=p"}) || !slices.Equal(got.only(baseEnv), Env{"PATH=p"}) {
		t.Errorf("got %v", got)
	}
}
