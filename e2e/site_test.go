package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tetratelabs/wazero"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func extractBase(root string) error {
	archive, err := txtar.ParseFile(filepath.Join(repository, "testdata", "base.txtar"))
	if err != nil {
		return err
	}
	return txtar.Write(archive, root)
}

// A site is a user's machine: a workspace, a cache and an environment.
type site struct {
	t                 *testing.T
	root, cache, temp string
	env               []string
}

// emptySite has no workspace yet, and a cache that knows the base workspace.
func emptySite(t *testing.T) *site {
	t.Helper()
	dir := t.TempDir()
	s := &site{t: t, root: filepath.Join(dir, "ws"), cache: filepath.Join(dir, "cache"), temp: filepath.Join(dir, "tmp")}
	must(t, errors.Join(noteSources(), os.Mkdir(s.root, 0o777), os.Mkdir(s.temp, 0o777), os.CopyFS(s.cache, os.DirFS(warmCache))))
	return s
}

func baseSite(t *testing.T) *site {
	t.Helper()
	s := emptySite(t)
	must(t, extractBase(s.root))
	return s
}

// with returns the same site with more variables set.
func (s *site) with(env ...string) *site {
	other := *s
	other.env = slices.Concat(s.env, env)
	return &other
}

// cold returns the same site with an empty cache.
func (s *site) cold() *site {
	other := *s
	other.cache = s.t.TempDir()
	return &other
}

func (s *site) path(name string) string { return filepath.Join(s.root, name) }
func (s *site) out() string             { return s.path("out/programs") }

func (s *site) write(name, text string) {
	s.t.Helper()
	must(s.t, errors.Join(os.MkdirAll(filepath.Dir(s.path(name)), 0o777), os.WriteFile(s.path(name), []byte(text), 0o666)))
}

func (s *site) replace(name, old, with string) {
	s.t.Helper()
	must(s.t, replaceInFile(s.path(name), old, with))
}

func replaceInFile(file, old, with string) error {
	text, err := os.ReadFile(file)
	if err != nil || !bytes.Contains(text, []byte(old)) {
		return errors.Join(err, fmt.Errorf("%s does not hold %q", file, old))
	}
	return os.WriteFile(file, bytes.Replace(text, []byte(old), []byte(with), 1), 0o666)
}

// script writes an executable shell script outside the workspace, and returns its path.
func (s *site) script(name, body string) string {
	s.t.Helper()
	file := filepath.Join(filepath.Dir(s.root), name)
	must(s.t, writeExecutable(file, "#!/bin/sh\n"+body+"\n"))
	return file
}

// writeExecutable has another process write the file. Were it open for writing
// here, a parallel test's fork could make it "text file busy".
func writeExecutable(file, text string) error {
	cmd := exec.Command("sh", "-c", `cat > "$0" && chmod +x "$0"`, file)
	cmd.Stdin = strings.NewReader(text)
	return cmd.Run()
}

// A process is a run of the binary, whose output may be read as it comes.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr syncBuffer
}

type syncBuffer struct {
	mu   sync.Mutex
	text []byte
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.text = append(b.text, p...)
	return len(p), nil
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.text)
}

func (s *site) command(program string, args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.t.Context(), program, args...), t: s.t}
	p.Dir, p.Stdout, p.Stderr = s.root, &p.stdout, &p.stderr
	p.Env = slices.Concat(baseEnv(), []string{"MESH_CACHE_DIR=" + s.cache, "TMPDIR=" + s.temp}, s.env)
	return p
}

func (s *site) start(args ...string) *process {
	s.t.Helper()
	p := s.command(installed, args...)
	must(s.t, p.Start())
	return p
}

// finish starts the process if need be, and waits for it to exit with that status.
func (p *process) finish(status int) *process {
	p.t.Helper()
	if p.Process == nil {
		must(p.t, p.Start())
	}
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%s: %v, want exit status %d\n%s%s", p.Cmd, err, status, &p.stdout, &p.stderr)
	}
	return p
}

// build runs the binary, which must succeed.
func (s *site) build(args ...string) *process {
	s.t.Helper()
	return s.start(args...).finish(0)
}

// says checks how many times some text is on the standard error.
func (p *process) says(text string, times int) *process {
	p.t.Helper()
	if got := strings.Count(p.stderr.String(), text); got != times {
		p.t.Fatalf("%q is on stderr %d times, want %d:\n%s", text, got, times, &p.stderr)
	}
	return p
}

// eventually waits for something to become true. Its limit is for a hang, not a speed.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A listing gives the mode and digest of all that is under a folder, hidden or not.
type listing map[string]string

func list(dir string) (listing, error) {
	found := listing{}
	return found, fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if name == "." && errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil || name == "." {
			return err
		}
		info, err := e.Info()
		if err != nil {
			return err
		}
		if found[name] = info.Mode().String(); e.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(dir, name))
			found[name] += fmt.Sprintf(" %.8x", sha256.Sum256(data))
			return err
		}
		return nil
	})
}

func listOf(t *testing.T, dir string) listing {
	t.Helper()
	found, err := list(dir)
	must(t, err)
	return found
}

func sameTree(t *testing.T, want, got string) {
	t.Helper()
	if len(listOf(t, want)) == 0 {
		t.Fatalf("%s is empty", want)
	}
	if diff := cmp.Diff(listOf(t, want), listOf(t, got)); diff != "" {
		t.Fatalf("%s differs from %s:\n%s", got, want, diff)
	}
}

// cleanCatalog builds the workspace as it is, from nothing, and returns the catalog.
func (s *site) cleanCatalog() string {
	s.t.Helper()
	out := filepath.Join(s.t.TempDir(), "clean")
	s.cold().with("MESH_PROGRAMS_OUT=" + out).build()
	return out
}

// callTask runs op 0 of a wasm image.
func callTask(image []byte, arg uint32) (uint32, error) {
	ctx := context.Background()
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	defer runtime.Close(ctx)
	module, err := runtime.Instantiate(ctx, image)
	if err != nil {
		return 0, err
	}
	results, err := module.ExportedFunction("mesh_task").Call(ctx, 0, uint64(arg))
	if err != nil {
		return 0, err
	}
	return uint32(results[0]), nil
}

// answer returns what an entry's wasm image makes of 1, or 0 if it cannot be run.
func (s *site) answer(entry string) uint32 {
	image, _ := os.ReadFile(filepath.Join(s.out(), entry, entry+".wasm"))
	n, _ := callTask(image, 1)
	return n
}
