package e2e

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// version makes the workspace one of a series, each with its own manifests and images.
func (s *site) version(n int) {
	s.t.Helper()
	s.write("packages/lib/include/lib.h", fmt.Sprintf("#pragma once\n#include \"rt.h\"\n#define OFFSET %d\nunsigned scale(unsigned x);\n", 1000+n))
	s.write("programs/both/program.toml", fmt.Sprintf("name = \"both\"\nabi = 6\nbackends = [\"cuda\", \"wasm\"]\nparam = %d\n", 1000+n))
}

// readVersion opens an entry's folder, reads its files, and fails if they are not of one version.
func readVersion(entry string) (string, error) {
	dir, err := os.OpenRoot(entry)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	var files [3][]byte
	for i, name := range []string{"program.toml", "both.ptx", "both.wasm"} {
		if files[i], err = fs.ReadFile(dir.FS(), name); err != nil {
			return "", err
		}
		time.Sleep(time.Millisecond) // widens the window in which the entry may change
	}
	_, version, _ := strings.Cut(strings.TrimSpace(string(files[0])), "param = ")
	answer, err := callTask(files[2], 0)
	if err != nil || fmt.Sprint(answer) != version || !bytes.Contains(files[1], []byte(version+";")) {
		return "", fmt.Errorf("a manifest of version %q beside wasm of %d (%w) and PTX:\n%s", version, answer, err, files[1])
	}
	return version, nil
}

func TestReaderSeesWholeEntries(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	s.version(0)
	s.build("both")
	var reader sync.WaitGroup
	var done atomic.Bool
	seen := map[string]bool{}
	reader.Go(func() {
		for !done.Load() {
			version, err := readVersion(filepath.Join(s.out(), "both"))
			if seen[version] = true; err != nil {
				t.Error(err)
				return
			}
		}
	})
	func() {
		defer reader.Wait()
		defer done.Store(true)
		for i := range 200 {
			s.version((i + 1) % 3)
			s.build("both").says("2 entries published", 1)
		}
	}()
	if len(seen) != 3 {
		t.Errorf("the reader saw the versions %v, want three", seen)
	}
}

func isEmpty(t *testing.T, dir string) {
	t.Helper()
	if left := listOf(t, dir); len(left) > 0 {
		t.Fatalf("left in %s: %v", dir, left)
	}
}

// entryOf returns the part of a catalog's listing that is in one entry.
func entryOf(catalog listing, entry string) string {
	part := listing{}
	for name, state := range catalog {
		if strings.HasPrefix(name, entry+"/") {
			part[name] = state
		}
	}
	return fmt.Sprint(part)
}

func TestKilledAtAnyMoment(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	var clean [2]string
	for v := range clean {
		s.version(v)
		clean[v] = s.cleanCatalog()
		s.build()
	}
	random := rand.New(rand.NewPCG(100, 9))
	span, killed := 100*time.Millisecond, 0
	for round := 0; killed < 100; round++ {
		s.version(round % 2)
		if round%10 == 9 { // this run has compiles and links to be killed in
			s.replace("packages/lib/src/lib.c", "\n", " \n")
		}
		p := s.start()
		time.Sleep(time.Duration(random.Float64() * float64(span)))
		_ = p.Process.Kill() // it may have finished
		// The span of moments follows how long a run takes on this machine.
		if p.Wait() == nil {
			span = span * 4 / 5
		} else {
			span, killed = span*21/20, killed+1
		}

		now := listOf(t, s.out())
		for _, entry := range []string{"both", "both-v", "cpu", "gpu", "mac", "worker"} {
			delete(now, entry+"/.receipt.json")
			var matches bool
			for _, catalog := range clean {
				want := listOf(t, catalog)
				delete(want, entry+"/.receipt.json")
				matches = matches || entryOf(want, entry) == entryOf(now, entry)
			}
			if !matches {
				t.Fatalf("round %d: %s is neither old nor new: %s", round, entry, entryOf(now, entry))
			}
		}
		// With no workspace, since an entry that is wholly old is rightly stale in one.
		s.with("MESH_PROGRAMS_OUT="+s.out(), "PATH=").build("-C", s.temp, "-target", "check")
		s.write("packages/lib/src/lib.c", string(exampleFile(t, filepath.Join(shared, "base/packages/lib/src/lib.c"))))
		s.build()
		sameTree(t, clean[round%2], s.out())
		isEmpty(t, s.temp)
	}
}

func TestEightRunsAtOnce(t *testing.T) {
	t.Parallel()
	s := baseSite(t).cold()
	var runs []*process
	var outs []string
	for i := range 16 { // eight on one catalog, and eight more on one each
		out := s.out()
		if i >= 8 {
			out = t.TempDir()
		}
		runs, outs = append(runs, s.with("MESH_PROGRAMS_OUT="+out, "MESH_CACHE_MAX=60K").start()), append(outs, out)
	}
	for _, p := range runs {
		p.finish(0).says("warning", 0)
	}
	want := s.cleanCatalog()
	for _, out := range outs {
		sameTree(t, want, out)
	}
	isEmpty(t, s.temp)
}

// stalled starts a build whose compiles have a child that never ends, and returns their process IDs.
func stalled(t *testing.T, s *site) (p *process, pids []int) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "pids")
	launcher := s.script("stall", "sleep 600 & echo $$ $! >> "+file+"; wait")
	s.version(1)
	p = s.with("MESH_CC_LAUNCHER="+launcher).start("-j", "2")
	eventually(t, "two compiles", func() bool {
		text, _ := os.ReadFile(file)
		pids = nil
		for word := range strings.FieldsSeq(string(text)) {
			pid, _ := strconv.Atoi(word)
			pids = append(pids, pid)
		}
		return len(pids) == 4
	})
	return p, pids
}

func running(pid int) bool {
	state, _ := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
	return len(state) > 0 && !bytes.Contains(state, []byte("Z"))
}

func TestSignalsStopEveryCompiler(t *testing.T) {
	t.Parallel()
	need(t, "ps")
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		s := baseSite(t)
		s.build()
		before := s.cleanCatalog()
		first, pids := stalled(t, s)
		if !running(pids[1]) {
			t.Fatal("the stalled compile is not running")
		}

		// A second run waits for the first, says so, and can be stopped too.
		second := s.start()
		eventually(t, "the second run to wait", func() bool { return strings.Contains(second.stderr.String(), "waiting for another run") })
		must(t, second.Process.Signal(signal))
		second.finish(1).says("error: interrupted", 1)

		must(t, first.Process.Signal(signal))
		first.finish(1).says("error:", 1).says("error: interrupted", 1)
		for _, pid := range pids {
			eventually(t, "a compiler to end", func() bool { return !running(pid) })
		}
		isEmpty(t, s.temp)
		sameTree(t, before, s.out())
	}
}

func TestBinaryIsReplacedWhileItRuns(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	s.replace("programs/worker/src/main.c", "return scale(x)", "while (getchar() != EOF) {}\n    return scale(x)")
	s.build("worker")
	file := filepath.Join(s.out(), "worker", hostTriple(), "worker")
	old := s.command(file)
	input, err := old.StdinPipe()
	must(t, err)
	must(t, old.Start())
	s.version(0)
	s.build("worker")
	must(t, input.Close())
	if was, is := old.finish(0).stdout.String(), s.command(file).finish(0).stdout.String(); was != "106\n" || is != "1006\n" {
		t.Errorf("the old binary answers %q and the new %q", was, is)
	}
}

func TestCatalogOnAnotherFileSystem(t *testing.T) {
	t.Parallel()
	parent := "/dev/shm"
	if runtime.GOOS != "linux" {
		parent = ""
	}
	out, err := os.MkdirTemp(parent, "catalog")
	must(t, err)
	defer os.RemoveAll(out)
	s := baseSite(t).with("MESH_PROGRAMS_OUT=" + out)
	s.build()
	s.version(0)
	s.build()
	sameTree(t, s.cleanCatalog(), out)
}

func TestWriteFailuresLeaveEntriesWhole(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	s.version(1)
	s.build()
	s.version(0)
	s.build()
	old := s.cleanCatalog()
	s.version(1)

	// A limit on file sizes fails a write just as a full disk does.
	s.command("sh", "-c", `trap '' XFSZ; ulimit -f 4; exec "$0" worker`, installed).finish(1).says("cannot publish ./out/programs/worker: ", 1)
	sameTree(t, old, s.out())

	// Folders are read-only to anyone but root.
	p := s.command(installed)
	must(t, os.Chmod(s.out(), 0o555))
	if os.Geteuid() == 0 {
		const nobody = 65534
		must(t, exec.Command("chmod", "-R", "a+rwX", s.cache, s.temp).Run())
		must(t, os.Chmod(filepath.Dir(filepath.Dir(s.root)), 0o755))
		p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	p.finish(1).says("permission denied", 4)
	must(t, os.Chmod(s.out(), 0o755))
	sameTree(t, old, s.out())

	s.build()
	sameTree(t, s.cleanCatalog(), s.out())
}
