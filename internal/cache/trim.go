package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const (
	// recountAfter bounds how long the ledger can miss what a killed run wrote.
	recountAfter = 24 * time.Hour
	// retiredFor is how long a reader has to finish with a replaced catalog entry.
	retiredFor = time.Minute
)

// trim deletes the least recently used files while the cache is over its size.
// To count a large cache takes longer than a small build, so a ledger holds the
// last count plus all that has been written since. Errors only delay a trim.
func (l *local) trim(ctx context.Context) {
	unlock, err := atomicfile.Lock(ctx, l.dir, func() { l.warn(diag.Notef("waiting for another run to trim the cache")) })
	if err != nil {
		return
	}
	defer unlock()
	l.clearRetired(retiredFor)

	text, _ := os.ReadFile(l.ledger())
	var size, counted int64
	_, err = fmt.Sscan(string(text), &size, &counted)
	size += l.written.Swap(0)
	if err != nil || size < 0 || size > l.max || time.Since(time.Unix(counted, 0)) > recountAfter {
		size, counted = l.evict(), time.Now().Unix()
	}
	if now := fmt.Appendf(nil, "%d %d\n", size, counted); string(now) != string(text) {
		_ = l.write(l.ledger(), now)
	}
}

func (l *local) ledger() string { return l.dir + "/size" }

// evict returns the size that is left. It goes a tenth below the limit, so that
// a full cache is not counted again by every run.
func (l *local) evict() int64 {
	files, size := filesUnder(l.dir+"/ac", l.dir+"/cas")
	if _, retired := filesUnder(l.retiredDir()); size+retired <= l.max {
		return size + retired
	}
	l.clearRetired(0)
	slices.SortFunc(files, func(a, b storedFile) int { return a.used.Compare(b.used) })
	for _, f := range files {
		if size > l.max-l.max/10 && os.Remove(f.path) == nil {
			size -= f.size
		}
	}
	return size
}

type storedFile struct {
	path string
	size int64
	used time.Time
}

func filesUnder(dirs ...string) (files []storedFile, size int64) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
			if err == nil && !e.IsDir() {
				if info, err := e.Info(); err == nil {
					files = append(files, storedFile{path, info.Size(), info.ModTime()})
					size += info.Size()
				}
			}
			return nil
		})
	}
	return files, size
}

// Size returns the bytes that the cache holds.
func (c *Cache) Size() int64 {
	_, size := filesUnder(c.local.dir)
	return size
}

// Retire moves a folder into the cache, to be deleted by a later run. Whoever
// has it open can go on reading it, which they could not if it were deleted now.
// It fails if the folder is on another file system.
func (c *Cache) Retire(dir string) error {
	l := c.local
	if err := os.MkdirAll(l.retiredDir(), 0o777); err != nil {
		return err
	}
	_, size := filesUnder(dir)
	l.written.Add(size)
	return os.Rename(dir, fmt.Sprintf("%s/%d-%s", l.retiredDir(), time.Now().Unix(), rand.Text()))
}

func (l *local) retiredDir() string { return l.dir + "/retired" }

func (l *local) clearRetired(age time.Duration) {
	entries, _ := os.ReadDir(l.retiredDir())
	for _, e := range entries {
		when, _, _ := strings.Cut(e.Name(), "-")
		if seconds, _ := strconv.ParseInt(when, 10, 64); time.Since(time.Unix(seconds, 0)) >= age {
			_ = os.RemoveAll(filepath.Join(l.retiredDir(), e.Name()))
		}
	}
}
