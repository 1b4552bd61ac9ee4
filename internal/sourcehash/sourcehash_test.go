package sourcehash

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

func TestSum(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{
		"programs/p/program.toml", "programs/p/sexc.json", "programs/p/src/._main.c", "programs/p/src-old.c", "programs/p/src/main.c",
		"programs/p/README.md", "programs/p/variants/v.toml", "programs/p/.sexc/out/gen.c",
		"packages/mesh-abi/a.h", "packages/mesh-abi-x/tests/t.c", "packages/mesh-ref/r.c", "packages/mesh-worker2/w.c",
		"packages/mesh-rt/rt.c", "apps/z.c",
	} {
		file := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte("in "+filepath.Base(name)), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("main.c", root+"/programs/p/src/link.c"), os.Symlink("../../apps", root+"/programs/p/dir")); err != nil {
		t.Fatal(err)
	}
	const abiX, abi, ref, worker = "packages/mesh-abi-x/tests/t.c", "packages/mesh-abi/a.h", "packages/mesh-ref/r.c", "packages/mesh-worker2/w.c"
	own := []string{"programs/p/program.toml", "programs/p/sexc.json", "programs/p/src-old.c", "programs/p/src/._main.c", "programs/p/src/main.c"}
	hasher := New(snapshot.New(root, nil))
	for _, c := range []struct{ also, before []string }{
		{nil, []string{abiX, abi, ref, worker}},
		{[]string{"missing"}, []string{abiX, abi, ref, worker}},
		{[]string{"packages/mesh-rt"}, []string{abiX, abi, ref, "packages/mesh-rt/rt.c", worker}},
		{[]string{"packages/mesh-ref"}, []string{abiX, abi, ref, ref, worker}},
		{[]string{"apps/", "./apps", "/apps"}, []string{"./apps/z.c", "/apps/z.c", "apps//z.c", abiX, abi, ref, worker}},
		{nil, []string{abiX, abi, ref, worker}}, // the shared state is not spoilt by use
	} {
		var text string
		for _, name := range append(c.before, own...) {
			text += name + "\x00in " + filepath.Base(name)
		}
		got, err := hasher.Sum(append([]string{"programs/p"}, c.also...)...)
		if want := fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))); got != want || err != nil {
			t.Errorf("with %q: got %s, %v; want %s", c.also, got, err, want)
		}
	}
}
