package e2e

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/loopback"
)

// It runs alone, lest other tests' load make the server seem slow.
func TestRemoteCache(t *testing.T) {
	need(t, "nginx")
	const token = "s3cr3t-t0ken"
	dir := t.TempDir()
	server, err := loopback.Nginx(dir, token)
	must(t, err)
	defer server.Stop()
	// machine is a new checkout with an empty cache.
	machine := func(env ...string) *site {
		return baseSite(t).cold().with("MESH_REMOTE_CACHE=http://"+server.Address+"/team/", "MESH_REMOTE_CACHE_TOKEN="+token).with(env...)
	}
	requests := func(method string) int {
		return strings.Count(string(exampleFile(t, server.Log)), `"`+method+" /team/")
	}

	reader := machine()
	reader.build().says("warning", 0)
	if requests("GET") == 0 || requests("PUT") != 0 {
		t.Fatalf("a reader made %d GETs and %d PUTs", requests("GET"), requests("PUT"))
	}

	writer, spied := machine("MESH_REMOTE_CACHE_WRITE=1"), filepath.Join(dir, "environment")
	writer.with("MESH_CC_LAUNCHER="+writer.script("spy", `env >> `+spied+`; exec "$@"`)).build("-explain").says("warning", 0).says(token, 0)
	if strings.Contains(string(exampleFile(t, spied)), token) {
		t.Error("the token reached a compiler")
	}
	for name := range listOf(t, filepath.Join(dir, "files", "team")) {
		if folder, hex, _ := strings.Cut(name, "/"); folder != "ac" && folder != "cas" || hex != "" && len(hex) != 64 {
			t.Errorf("%s is not of Bazel's layout", name)
		}
	}

	second := machine()
	second.build().says("] compile", 0).says("] link", 0).says("] check", 5)
	sameTree(t, reader.out(), second.out())
	if doctor := second.build("-target", "doctor").stdout.String(); !strings.Contains(doctor, server.Address) || strings.Contains(doctor, token) {
		t.Errorf("doctor says:\n%s", doctor)
	}

	// Each fault costs one warning, and never the build: not even a strict one.
	survives := func(cause string, env ...string) {
		t.Helper()
		s := machine(append(env, "MESH_REMOTE_CACHE_WRITE=1")...)
		s.build("-strict").says("warning:", 1).says(cause, 1).says(token, 0)
		sameTree(t, reader.out(), s.out())
	}
	survives("401 Unauthorized", "MESH_REMOTE_CACHE_TOKEN=wrong")
	for _, folder := range []string{"cas", "ac"} {
		must(t, filepath.WalkDir(filepath.Join(dir, "files", "team", folder), func(file string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() {
				return err
			}
			return os.Truncate(file, 70)
		}))
		survives("does not match its digest")
	}
	for _, delay := range []time.Duration{time.Hour, 1500 * time.Millisecond} { // silent, and merely slow
		slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // or the server would not notice the client leave
			select {
			case <-r.Context().Done():
			case <-time.After(delay):
			}
			if r.Method == http.MethodGet {
				http.NotFound(w, r)
			}
		}))
		survives("too slow", "MESH_REMOTE_CACHE="+slow.URL, "MESH_REMOTE_CACHE_TOKEN=")
		slow.Close()
	}
	server.Stop()
	survives("connection refused")
}

func TestLaunchers(t *testing.T) {
	t.Parallel()
	// The example has system headers, and macros that warn once they are expanded.
	example := func(t *testing.T) *site {
		t.Helper()
		s := emptySite(t).cold()
		return s.with("MESH_ROOT="+filepath.Join(repository, "testdata", "workspace"), "MESH_PROGRAMS_OUT="+s.out())
	}
	compiles := func(p *process) int { return strings.Count(p.stderr.String(), "] compile ") - 1 } // but for the built-ins

	t.Run("distcc", func(t *testing.T) {
		t.Parallel()
		need(t, "distccd")
		dir, err := os.MkdirTemp(shared, "distccd")
		must(t, err)
		must(t, os.Chmod(dir, 0o777))
		server, err := loopback.Distccd(dir)
		must(t, err)
		defer server.Stop()
		s := example(t)
		p := s.with("MESH_CC_LAUNCHER=distcc", "DISTCC_HOSTS="+server.Address, "DISTCC_FALLBACK=0", "DISTCC_DIR="+t.TempDir()).build()
		sameTree(t, exampleCatalog(t), s.out())
		eventually(t, "distccd to log every compile", func() bool {
			return strings.Count(string(exampleFile(t, server.Log)), "COMPILE_OK") == compiles(p)
		})
	})

	t.Run("ccache", func(t *testing.T) {
		t.Parallel()
		ccache := need(t, "ccache")
		env := []string{"MESH_CC_LAUNCHER=ccache", "CCACHE_DIR=" + t.TempDir()}
		example(t).with(env...).build()
		s := example(t).with(env...)
		p := s.build()
		sameTree(t, exampleCatalog(t), s.out())
		if stats := s.command(ccache, "--print-stats").finish(0).stdout.String(); !strings.Contains(stats, fmt.Sprintf("\npreprocessed_cache_hit\t%d\n", compiles(p))) {
			t.Errorf("ccache did not answer all %d compiles:\n%s", compiles(p), stats)
		}

		// ccache's own cache must not bring back what ours knows to be stale.
		s = baseSite(t).cold().with(env...)
		s.build("cpu")
		s.write("packages/lib/src/lib.h", "#define OFFSET 300\n")
		if s.build("cpu"); s.answer("cpu") != 305 {
			t.Errorf("with a shadowing header cpu answers %d, want 305", s.answer("cpu"))
		}
	})
}

func TestCrossBuild(t *testing.T) {
	t.Parallel()
	cpu := "aarch64"
	if strings.HasPrefix(hostTriple(), cpu) {
		cpu = "x86_64"
	}
	qemu, other := need(t, "qemu-"+cpu), cpu+"-unknown-linux-gnu"
	need(t, cpu+"-linux-gnu-gcc") // it comes with the sysroot
	s := emptySite(t)
	s = s.with("MESH_ROOT="+filepath.Join(repository, "testdata", "workspace"), "MESH_PROGRAMS_OUT="+s.out())
	cross := s.with("MESH_NATIVE_TARGETS=" + other)
	if out := cross.build("-target", "native").stdout.String(); strings.Count(out, ": native, ") != 4 {
		t.Errorf("want a line for each of two programs and two triples:\n%s", out)
	}
	cross.build("-target", "check", "miner", "macinfo")
	s.build("-target", "native") // a build without the variable keeps that binary
	got := s.command(qemu, "-L", "/usr/"+cpu+"-linux-gnu", filepath.Join(s.out(), "miner", other, "miner"), "508600", "8").finish(0).stdout.String()
	if want := fmt.Sprintf("nonce %d ", exampleBestNonce(508600, 8)); !strings.HasPrefix(got, want) {
		t.Errorf("under qemu the miner says %q, want %q", got, want)
	}

	// A clang that looks for its sysroot in an empty folder is one that has none.
	clang := need(t, "/usr/lib/llvm-19/bin/clang")
	wrapper := s.script("clang", "exec "+clang+" --sysroot="+s.temp+` "$@"`)
	for _, tool := range []string{"llvm-link", "opt", "llc", "wasm-ld", "ld.lld"} {
		must(t, os.Symlink(filepath.Join(filepath.Dir(clang), tool), filepath.Join(filepath.Dir(wrapper), tool)))
	}
	cross.with("MESH_LLVM="+filepath.Dir(wrapper)).start("miner").finish(1).says("cannot build for "+other, 1).says("crossbuild-essential-", 1)
}
