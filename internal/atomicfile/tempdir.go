package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// A TempDir is a private folder, made on first use. It stays locked while its
// process lives, so that Sweep can tell it from one that a killed run left.
type TempDir struct {
	Parent, Prefix string

	mu   sync.Mutex
	path string
	lock *flock.Flock
}

// Path returns the folder, and makes it if need be.
func (t *TempDir) Path() (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.path == "" {
		path, err := os.MkdirTemp(t.Parent, t.Prefix)
		if err != nil {
			return "", err
		}
		lock, held, err := tryLock(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", errors.Join(err, os.Remove(path))
		}
		// Another run may have swept the folder before we held its lock.
		if _, err := os.Stat(path); held && err == nil {
			t.path, t.lock = path, lock
		} else {
			_ = lock.Unlock()
		}
	}
	return t.path, nil
}

// Remove deletes the folder; a later Path makes a new one. What it fails to
// delete, a later Sweep will.
func (t *TempDir) Remove() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.path != "" {
		_ = os.RemoveAll(t.path)
		_ = t.lock.Unlock()
		t.path = ""
	}
}

// Sweep deletes, as far as it can, the folders of this kind whose process is dead.
func (t *TempDir) Sweep() {
	entries, _ := os.ReadDir(t.Parent)
	for _, e := range entries {
		number, ok := strings.CutPrefix(e.Name(), t.Prefix)
		if _, err := strconv.ParseUint(number, 10, 64); !ok || err != nil || !e.IsDir() {
			continue
		}
		path := filepath.Join(t.Parent, e.Name())
		if lock, held, _ := tryLock(path); held {
			_ = os.RemoveAll(path)
			_ = lock.Unlock()
		}
	}
}
