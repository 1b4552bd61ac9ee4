package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// local is the cache's folder. A file's mtime is the time of its last use.
type local struct {
	dir      string // the folder of this format
	max      int64
	readOnly bool
	temp     atomicfile.TempDir
	written  atomic.Int64
	warn     func(diag.Diagnostic)
	warnOnce sync.Once
}

func newLocal(config Config, warn func(diag.Diagnostic)) *local {
	dir := filepath.Join(config.Dir, format)
	return &local{dir: dir, max: config.Max, readOnly: config.ReadOnly, warn: warn, temp: atomicfile.TempDir{Parent: dir, Prefix: "tmp-"}}
}

func (l *local) path(n name) string {
	hex := n.sum.String()
	return l.dir + "/" + n.folder + "/" + hex[:1] + "/" + hex
}

func (l *local) get(_ context.Context, n name) ([]byte, bool) {
	path := l.path(n)
	file, err := snapshot.ReadFile(path, MaxResult)
	if err != nil {
		return nil, false
	}
	data, ok := n.unseal(file)
	if !ok {
		return nil, false
	}
	if !l.readOnly {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // at worst it is trimmed early
	}
	return data, true
}

func (l *local) put(_ context.Context, n name, data []byte) {
	if l.readOnly {
		return
	}
	path, file := l.path(n), n.seal(data)
	err := l.write(path, file)
	// A missing folder has not been made yet, or the cache was deleted under us.
	for range 3 {
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
				err = l.write(path, file)
			}
		}
	}
	if err != nil {
		l.warnOnce.Do(func() {
			l.warn(diag.Warnf("cannot write to the cache, so the next run will do this work again: %v", err).
				WithFix("make room there, or set MESH_CACHE_DIR to a folder that you can write to"))
		})
		return
	}
	l.written.Add(int64(len(file)))
}

func (l *local) write(path string, file []byte) error {
	temp, err := l.temp.Path()
	if err != nil {
		return err
	}
	if err = atomicfile.WriteVia(temp, path, file); err != nil {
		if _, gone := os.Stat(temp); gone != nil {
			l.temp.Remove()
		}
	}
	return err
}

func (l *local) close(ctx context.Context) {
	if !l.readOnly {
		l.temp.Sweep()
		l.trim(ctx)
		l.temp.Remove()
	}
}

// Clear deletes all that this program keeps in the cache's folder, and nothing else.
func (c *Cache) Clear() (err error) {
	l := c.local
	l.temp.Sweep()
	// Another run may be writing meanwhile, and refill a folder just emptied.
	for range 5 {
		if err = errors.Join(os.RemoveAll(l.dir+"/ac"), os.RemoveAll(l.dir+"/cas"), os.RemoveAll(l.retiredDir()), os.RemoveAll(l.ledger())); err == nil {
			break
		}
	}
	_ = os.Remove(l.dir) // only if that was all
	return err
}
