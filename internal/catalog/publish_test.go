package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

type fault func(op atomicfile.Op, path string) error

// A scenario turns a catalog of version 1 into the next.
type scenario func(c *Catalog) []Update

func version(c *Catalog, name, v string, files ...string) Update {
	u := Update{Entry: c.Entry(name), Workspace: "w"}
	for _, file := range append([]string{ManifestFile}, files...) {
		u.Files = append(u.Files, NewFile(file, []byte(file+" "+v)))
	}
	return u
}

const arm, intel = "aarch64-apple-darwin/a", "x86_64-apple-darwin/a"

var scenarios = map[string]scenario{
	"replace and add": func(c *Catalog) []Update {
		a := version(c, "a", "2", "a.ptx", intel)
		a.Drop = []string{arm}
		return []Update{a, version(c, "b", "2", "b.ptx"), version(c, "c", "2", "c.ptx")}
	},
	"receipt alone": func(c *Catalog) []Update {
		u := version(c, "b", "1", "b.ptx")
		u.Files[1].Toolchain = "newer"
		return []Update{u}
	},
	"remove": func(c *Catalog) (updates []Update) {
		for _, name := range []string{"a", "b"} {
			if e := c.Entry(name); e.Receipt != nil {
				updates = append(updates, Removal(e))
			}
		}
		return updates
	},
}

// publish is one run: it locks, publishes and unlocks.
func publish(t *testing.T, dir string, s scenario, f fault) error {
	t.Helper()
	c := &Catalog{View: snapshot.New(dir, nil), Disk: atomicfile.Disk{Fault: f}}
	c.Retire = func(stage string) error { return os.Rename(stage, filepath.Join(t.TempDir(), "retired")) }
	unlock, err := c.Lock(t.Context(), func() { t.Error("the lock is held") })
	if err != nil {
		return err
	}
	defer unlock()
	return c.Publish(s(c)...)
}

func firstVersion(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "catalog")
	err := publish(t, dir, func(c *Catalog) []Update {
		return []Update{version(c, "a", "1", "a.ptx", "a.wasm", arm), version(c, "b", "1", "b.ptx")}
	}, nil)
	if err = errors.Join(err, os.Mkdir(dir+"/a/notes", 0o777), os.WriteFile(dir+"/a/notes/mine", []byte("kept"), 0o600)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// contents gives each file under dir, with its mode.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		info, statErr := e.Info()
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = fmt.Sprintf("%v %s", info.Mode(), data)
		return errors.Join(statErr, err)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return files
}

func part(files map[string]string, entry string) map[string]string {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name, entry+"/") })
	return files
}

func TestPublish(t *testing.T) {
	dir := firstVersion(t)
	if err := publish(t, dir, scenarios["replace and add"], nil); err != nil {
		t.Fatal(err)
	}
	got := part(contents(t, dir), "a")
	delete(got, "a/"+ReceiptFile)
	if diff := cmp.Diff(map[string]string{
		"a/program.toml": "-rw-r--r-- program.toml 2", "a/a.ptx": "-rw-r--r-- a.ptx 2", "a/a.wasm": "-rw-r--r-- a.wasm 1",
		"a/" + intel: "-rwxr-xr-x " + intel + " 2", "a/notes/mine": "-rw------- kept",
	}, got); diff != "" {
		t.Error(diff)
	}
	err := publish(t, dir, scenarios["replace and add"], func(op atomicfile.Op, path string) error {
		if path != dir {
			t.Errorf("an entry that is already right got a %s of %s", op, path)
		}
		return nil
	})
	if err = errors.Join(err, publish(t, dir, scenarios["remove"], nil)); err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(maps.Keys(contents(t, dir))); !slices.Equal(got, []string{"a/notes/mine", "c/.receipt.json", "c/c.ptx", "c/program.toml"}) {
		t.Errorf("after removal: %v", got)
	}
}

// The n-th operation fails, for every n. A fault that lasts is a full disk, or a
// kill: nothing after it happens, not even the clean-up.
func TestFailureAtEveryOperation(t *testing.T) {
	for name, s := range scenarios {
		for _, mode := range []struct{ exchange, lasting bool }{{true, false}, {true, true}, {false, false}, {false, true}} {
			t.Run(fmt.Sprintf("%s %+v", name, mode), func(t *testing.T) {
				t.Parallel()
				dir := firstVersion(t)
				before := contents(t, dir)
				if err := publish(t, dir, s, nil); err != nil {
					t.Fatal(err)
				}
				after := contents(t, dir)
				for n, count := 1, 1; n <= count; n++ {
					dir, count = firstVersion(t), 0
					var failed atomicfile.Op
					err := publish(t, dir, s, func(op atomicfile.Op, _ string) error {
						if count++; count == n {
							failed = op
						}
						if count == n || count > n && mode.lasting {
							return syscall.ENOSPC
						} else if op == atomicfile.OpExchange && !mode.exchange {
							return atomicfile.ErrNoExchange
						}
						return nil
					})
					if count = max(count, n+1); failed == "" {
						count = 0 // there is no n-th operation, so this run was whole
					} else if failed != atomicfile.OpRemove && !strings.Contains(fmt.Sprint(err), "no space left") {
						t.Fatalf("operation %d, a %s, failed, and the error is %v", n, failed, err)
					}
					checkWhole(t, contents(t, dir), before, after, mode.exchange)
					if err := publish(t, dir, s, nil); err != nil {
						t.Fatal(err)
					}
					if diff := cmp.Diff(after, contents(t, dir)); diff != "" {
						t.Fatalf("the run after a failure of operation %d: %s", n, diff)
					}
				}
			})
		}
	}
}

// checkWhole wants each entry old or new. Without an exchange it wants that of
// each file, and no new manifest before all of its images.
func checkWhole(t *testing.T, now, before, after map[string]string, exchange bool) {
	t.Helper()
	for _, entry := range []string{"a", "b", "c"} {
		got, manifest := part(now, entry), entry+"/"+ManifestFile
		if maps.Equal(got, part(before, entry)) || maps.Equal(got, part(after, entry)) {
			continue
		}
		if exchange {
			t.Fatalf("%s is neither old nor new: %v", entry, got)
		}
		for name, content := range got {
			if content != before[name] && content != after[name] {
				t.Fatalf("%s is neither old nor new: %s", name, content)
			}
		}
		for name, want := range part(after, entry) {
			if now[manifest] == after[manifest] && !strings.HasSuffix(name, ReceiptFile) && now[name] != want {
				t.Fatalf("the manifest is new, but not %s", name)
			}
		}
	}
}

// To survive a power cut, all that an entry holds must be synced before it becomes
// visible, and the catalog's own folder after that.
func TestSyncOrder(t *testing.T) {
	dir := firstVersion(t)
	var synced []string
	err := publish(t, dir, scenarios["replace and add"], func(op atomicfile.Op, path string) error {
		switch op {
		case atomicfile.OpSync:
			synced = append(synced, path)
		case atomicfile.OpExchange, atomicfile.OpRename:
			stages, _ := filepath.Glob(filepath.Join(filepath.Dir(path), stagePrefix+"*", filepath.Base(path)))
			return filepath.WalkDir(stages[0], func(file string, _ fs.DirEntry, err error) error {
				if !slices.Contains(synced, file) {
					t.Errorf("%s became visible unsynced", file)
				}
				return err
			})
		}
		return nil
	})
	if err != nil || synced[len(synced)-1] != dir {
		t.Errorf("%v; the last sync was of %s", err, synced[len(synced)-1])
	}
}

func TestReceiptOfThisVersionOpens(t *testing.T) {
	dir := t.TempDir()
	text := `{"version": 1, "workspace": "w", "files": [{"name": "a.ptx", "toolchain": "LLVM 19.1.7",
		"sha256": "` + strings.Repeat("01", 32) + `", "sources": "` + strings.Repeat("02", 32) + `", "settings": "` + strings.Repeat("03", 32) + `"}]}`
	if err := errors.Join(os.Mkdir(dir+"/a", 0o777), os.WriteFile(dir+"/a/"+ReceiptFile, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	r, ok := (&Catalog{View: snapshot.New(dir, nil)}).Entry("a").Record("w", "a.ptx")
	if !ok || r.Sum[0] != 1 || r.Sources[0] != 2 || r.Settings[0] != 3 || r.Toolchain != "LLVM 19.1.7" {
		t.Errorf("got %+v, %v", r, ok)
	}
}
