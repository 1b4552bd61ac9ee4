package manifest

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/BurntSushi/toml"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// library reads a whole document with the TOML library alone.
func library(t *testing.T, text string) map[string]any {
	t.Helper()
	var values map[string]any
	if _, err := toml.Decode(text, &values); err != nil {
		t.Fatalf("the TOML library refuses %q: %v", text, err)
	}
	return values
}

// agreesWithLibrary parses text. If that gives a manifest, the library must find
// the same values in text and in Published, and the subset's reader must find
// them there too.
func agreesWithLibrary(t *testing.T, text string) diag.List {
	t.Helper()
	m, list := parse(t, text)
	if m == nil {
		return list
	}
	published := library(t, string(m.Published))
	if utf8.ValidString(text) {
		if diff := cmp.Diff(library(t, strings.TrimLeft(text, "\ufeff")), published); diff != "" {
			t.Fatalf("Published has other values: %s", diff)
		}
	}
	doc, _ := read(&faults{text: string(m.Published)})
	if len(doc.entries) != len(published) {
		t.Fatalf("we read %d keys and the library %d", len(doc.entries), len(published))
	}
	for _, e := range doc.entries {
		want, _ := narrowValue(published[e.key])
		if diff := cmp.Diff(want, e.value, cmp.AllowUnexported(value{}), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("%s: %s", e.key, diff)
		}
	}
	return list
}

func FuzzParse(f *testing.F) {
	f.Add(worker)
	f.Add("\ufeff" + strings.NewReplacer("\n", "\r\n", `"`, "'", "[", "[\n").Replace(worker))
	for _, v := range []string{
		"-0", "-0.0", "+1", "0x_1", "0X1", "-0x1", "0b1", "1__0", "1_", "0_1", "1_0.5", "1.", ".5", "1.5e3", "4294967296",
		`""`, `"""a"""""`, `'''a'''`, `"a" "b"`, `[,]`, `["a",,]`, `["a" "b"]`, `["a"]]`, "{a.b = [1]}", "1 # \xe8",
	} {
		f.Add(head + "x = " + v)
	}
	f.Fuzz(func(t *testing.T, text string) { _ = agreesWithLibrary(t, text) })
}
