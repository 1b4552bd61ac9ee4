package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

func newHost(t *testing.T) *Host {
	t.Helper()
	return &Host{
		Config: Config{Env: NewEnv(os.Environ())}, Tools: snapshot.New("/", nil),
		Cache: cache.Open(cache.Config{Dir: t.TempDir(), ReadOnly: true}, func(d diag.Diagnostic) { t.Error(d) }),
	}
}

// The executable is a stub, as clang's is: what it does is in a library.
func TestIdentityFollowsSharedLibraries(t *testing.T) {
	llvm, err := newHost(t).FindLLVM(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if linked, _ := imports(llvm.Clang()); slices.ContainsFunc(linked, ofLLVM) && !slices.ContainsFunc(llvm.Parts, ofLLVM) {
		t.Errorf("no library of LLVM's is among %v", llvm.Parts)
	}
	dir := t.TempDir()
	compile := func(source string, args ...string) {
		cmd := exec.Command(llvm.Clang(), append([]string{"-x", "c", "-"}, args...)...)
		cmd.Dir, cmd.Stdin = dir, strings.NewReader(source)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	identity := func() digest.Sum {
		h := newHost(t)
		sum, err := h.identity(h.parts(filepath.Join(dir, "wrapper")))
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	origin := map[string]string{"linux": "$ORIGIN", "darwin": "@loader_path"}[runtime.GOOS]
	compile("int work(void) { return 1; }", "-shared", "-o", "libwork.so")
	compile("int work(void); int main(void) { return work(); }", "-L.", "-lwork", "-Wl,-rpath,"+origin, "-o", "stub")
	if err := (atomicfile.Disk{}).Create(dir+"/wrapper", []byte("#!/bin/sh\nexec '"+dir+"/stub'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	before := identity()
	if compile("int work(void) { return 2; }", "-shared", "-o", "libwork.so"); identity() == before {
		t.Error("a changed library left the identity as it was")
	}
}
