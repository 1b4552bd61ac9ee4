package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// Any text gives a package or a fault on one of its lines, and what we read from
// JSON is what encoding/json reads.
func FuzzReadPackage(f *testing.F) {
	for _, seed := range []string{
		`{"name": "@a/b", "kind": "executable", "cflags": ["-D'x'", "\"\\"], "dependencies": {"b": "*",` + "\n" + `"a": {"name": 1}}}`,
		"\ufeff{'name': 'it\\'s \"so\"'}", `{"name": "a",}`, "{// no\n}", `[]`, ``, `{"name": 1, "name": null}`, "{\x00\"\x00", `{"name": "a`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		p := readPackage("dir", &document{file: "sexc.json", text: text})
		for _, fault := range p.faults {
			if fault.File != "sexc.json" || fault.Line < 1 || fault.Line > 1+bytes.Count(text, []byte("\n")) || fault.Fix == "" {
				t.Errorf("a fault without a place or a fix: %+v", fault)
			}
		}
		var keys map[string]json.RawMessage
		if p.faults != nil || json.Unmarshal(text, &keys) != nil {
			return
		}
		var name string
		var cflags []string
		_, _ = json.Unmarshal(keys["name"], &name), json.Unmarshal(keys["cflags"], &cflags) // either may be absent
		if p.Name != name || !slices.Equal(p.CFlags, cflags) {
			t.Errorf("read %q and %q, want %q and %q", p.Name, p.CFlags, name, cflags)
		}
	})
}

func TestGlobsAndIncludeOrder(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"sexc.json":               `{"workspaces": ["./libs/**", "vendor/one/"]}`,
		"libs/a/sexc.json":        `{"name": "a", "dependencies": {"one": "*"}}`,
		"libs/deep/z/sexc.json":   `{"name": "z"}`,
		"vendor/one/sexc.json":    `{"name": "one"}`,
		"vendor/two/sexc.json":    `not read`,
		"programs/p/sexc.json":    `{"name": "p", "kind": "ptx", "dependencies": {"z": "*", "a": "*"}}`,
		"programs/p/program.toml": "name = \"p\"\nabi = 6\n",
	} {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Join(filepath.Dir(file), "include"), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	w, err := Scan(snapshot.New(root, nil))
	if err != nil || !w.Whole() {
		t.Fatal(err, w)
	}
	c, err := w.Closure(w.Programs[0], PTX)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"programs/p/include", "libs/a/include", "libs/deep/z/include", "vendor/one/include"}
	if got := w.IncludeDirs(c.Packages[0]); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
