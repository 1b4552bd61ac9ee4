// Package e2e tests the installed binary as users run it, with real compilers,
// runtimes and servers. Most cases are the scripts in testdata/script.
package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/loopback"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

var (
	buildFlags []string // for the binary, so that it is race-checked when the tests are
	repository string
	shared     string // a folder for what all tests use
	installed  string
	warmCache  string // has built the base workspace; each test gets a copy
)

func TestMain(m *testing.M) {
	err := prepare()
	if err == nil {
		m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(shared)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func prepare() (err error) {
	if repository, err = filepath.Abs(".."); err != nil {
		return err
	}
	if shared, err = os.MkdirTemp("", "e2e"); err != nil {
		return err
	}
	installed, warmCache = filepath.Join(shared, "bin", "mesh-build-programs"), filepath.Join(shared, "cache")
	install := exec.Command("go", slices.Concat([]string{"install"}, buildFlags, []string{"."})...)
	install.Dir, install.Env = repository, append(os.Environ(), "GOBIN="+filepath.Dir(installed))
	if out, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("go install: %w\n%s", err, out)
	}
	root := filepath.Join(shared, "base")
	if err := errors.Join(os.Chmod(shared, 0o755), extractBase(root)); err != nil {
		return err
	}
	warm := exec.Command(installed)
	warm.Dir, warm.Env = root, append(baseEnv(), "MESH_CACHE_DIR="+warmCache)
	if out, err := warm.CombinedOutput(); err != nil {
		return fmt.Errorf("the base workspace does not build: %w\n%s", err, out)
	}
	return nil
}

// noteSources keeps go test from reusing a result after the product has changed.
// It knows the files that a running test looks at, but not a binary's sources.
var noteSources = sync.OnceValue(func() (err error) {
	for _, dir := range []string{"internal", "magefiles", "testdata/workspace/packages", "testdata/workspace/programs", "magefile.go", "go.mod"} {
		err = errors.Join(err, filepath.WalkDir(filepath.Join(repository, dir), func(path string, _ fs.DirEntry, err error) error {
			_, statErr := os.Stat(path)
			return errors.Join(err, statErr)
		}))
	}
	return err
})

// baseEnv is a user's environment with none of our variables in it.
func baseEnv() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + shared, "GORACE=atexit_sleep_ms=0 halt_on_error=1"}
}

// need returns the path of a tool that "mage setup:tools" installs.
func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := loopback.Find(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", names[0])
	}
	t.Skipf("%s is not installed; go tool mage setup:tools installs it", names[0])
	return ""
}

// sharedData returns a folder of the data that is kept beside the repository.
func sharedData(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(repository, "..", "shared", "data", name)
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("no %s", dir)
	}
	return dir
}

func hostTriple() string { return triple.Host() }

var buildExample = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command(installed, "-C", filepath.Join(repository, "testdata", "workspace"), "-strict")
	cmd.Env = append(baseEnv(), "MESH_PROGRAMS_OUT="+filepath.Join(shared, "example"), "MESH_CACHE_DIR="+filepath.Join(shared, "example-cache"))
	return cmd.CombinedOutput()
})

// exampleCatalog returns the catalog of the example workspace.
func exampleCatalog(t *testing.T) string {
	t.Helper()
	must(t, noteSources())
	if out, err := buildExample(); err != nil {
		t.Fatalf("the example does not build: %v\n%s", err, out)
	}
	return filepath.Join(shared, "example")
}
