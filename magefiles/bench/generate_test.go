package bench

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

func TestRealHasTheRealShape(t *testing.T) {
	root := t.TempDir()
	if err := realShape().write(root); err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.Scan(snapshot.New(root, nil))
	if err != nil {
		t.Fatal(err)
	}
	type image struct {
		Kind    workspace.Kind
		Closure int
	}
	images := map[image]int{}
	for _, p := range ws.Programs {
		for _, kind := range workspace.ImageKinds {
			if c, err := ws.Closure(p, kind); err == nil {
				images[image{kind, len(c.Packages)}]++
			}
		}
	}
	if diff := cmp.Diff(map[image]int{{workspace.PTX, 70}: 12, {workspace.Wasm, 24}: 6, {workspace.Executable, 24}: 3}, images); diff != "" {
		t.Error(diff)
	}
	if len(ws.Packages) != 95+21 || len(ws.EntryNames()) != 22 {
		t.Errorf("%d packages and %d entries", len(ws.Packages), len(ws.EntryNames()))
	}
}
