package manifest

import (
	"flag"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the table of keys in docs/manifest.md")

func TestManualHoldsTheReference(t *testing.T) {
	const (
		manual = "../../docs/manifest.md"
		marker = "<!-- Made by: go test ./internal/manifest -update -->\n"
	)
	page, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	prose, table, found := strings.Cut(string(page), marker)
	switch {
	case !found:
		t.Fatalf("%s lacks the line %q", manual, marker)
	case *update:
		if err := os.WriteFile(manual, []byte(prose+marker+Reference()), 0o644); err != nil {
			t.Fatal(err)
		}
	case table != Reference():
		t.Errorf("%s is out of date: run go test ./internal/manifest -update", manual)
	}
}
