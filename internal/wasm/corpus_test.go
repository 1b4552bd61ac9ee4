package wasm

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const corpus = "../../../shared/data/wasm"

// TestCorpus reads public modules from several compilers, and compares their
// imports and exports with those that Node reports.
func TestCorpus(t *testing.T) {
	type item struct{ Module, Name, Kind string }
	type listing struct{ Imports, Exports []item }
	text, err := os.ReadFile(filepath.Join(corpus, "expected.json"))
	if err != nil {
		t.Skipf("no corpus: %v", err)
	}
	var expected map[string]listing
	if err := json.Unmarshal(text, &expected); err != nil {
		t.Fatal(err)
	}
	lacking := map[string]string{"mdn/multi-memory.wasm": "a second memory", "wazero/pthread.wasm": threads}
	for name := range lacking {
		expected[name] = listing{}
	}
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			image, err := os.ReadFile(filepath.Join(corpus, name))
			if err != nil {
				t.Fatal(err)
			}
			first := Check(t.Context(), image, Limits{})[0] // none of them is a mesh program
			if feature, refused := lacking[name]; refused || first.Kind == Invalid {
				if !refused || !strings.Contains(first.Message, "it uses "+feature) {
					t.Errorf("got %q, want a refusal for %q", first.Message, feature)
				}
				return
			}
			m, err := decode(image)
			if err != nil {
				t.Fatal(err)
			}
			var got listing
			for _, im := range m.imports {
				got.Imports = append(got.Imports, item{im.module, im.name, kindName(im.kind)})
			}
			for _, e := range m.exports {
				got.Exports = append(got.Exports, item{"", e.name, kindName(e.kind)})
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-Node +got):\n%s", diff)
			}
			if m.canProbe() {
				requireValidProbe(t, m)
			}
		})
	}
}
