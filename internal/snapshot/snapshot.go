// Package snapshot is a run's view of the file system. It asks about each path
// once, so that all parts of a run agree; it hashes a file only if its stamp is
// new; and it remembers what it saw, so that we can later ask whether any of it
// has changed.
package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// A View reads files by paths that are absolute or relative to its root. Its
// errors carry the path as it was given. It is safe for concurrent use.
type View struct {
	root  string
	known map[string]Sighting // from the index: read only

	mu   sync.Mutex
	seen map[string]*file
}

// A file is what a View has learnt of one path. The stamp is taken before the
// content is read, so a change in between always shows as a newer stamp.
type file struct {
	statOnce, sumOnce, listOnce sync.Once

	at      time.Time // just before the stamp was taken
	stamp   Stamp
	statErr error
	sum     atomic.Pointer[digest.Sum]
	sumErr  error
	entries atomic.Pointer[[]Entry]
	listErr error
}

// An Entry is one name in a folder.
type Entry struct {
	Name string
	Type fs.FileMode // of the name itself: a link is not followed
}

// New returns a View of root. The index is what an earlier View's Index gave, or nil.
func New(root string, index []byte) *View {
	v := &View{root: root, known: map[string]Sighting{}, seen: map[string]*file{}}
	sightings, _ := Decode(index)
	for _, s := range sightings {
		v.known[s.Path] = s
	}
	return v
}

// Root returns the folder from which relative paths start.
func (v *View) Root() string { return v.root }

// Path returns the path by which this process opens a View's path. It is not
// cleaned, because "link/.." is not ".".
func (v *View) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return v.root + "/" + path
}

func (v *View) file(path string) *file {
	v.mu.Lock()
	f := v.seen[path]
	if f == nil {
		f = new(file)
		v.seen[path] = f
	}
	v.mu.Unlock()
	f.statOnce.Do(func() {
		f.at = time.Now()
		f.stamp, f.statErr = stat(v.Path(path))
		f.statErr = about(path, f.statErr)
	})
	return f
}

// Stat returns the stamp of path, following links.
func (v *View) Stat(path string) (Stamp, error) {
	f := v.file(path)
	return f.stamp, f.statErr
}

// Exists reports whether anything is at path.
func (v *View) Exists(path string) bool { return !Absent(v.file(path).statErr) }

// IsDir reports whether path is a folder.
func (v *View) IsDir(path string) bool { return v.file(path).stamp.IsDir() }

// IsFile reports whether path is a regular file.
func (v *View) IsFile(path string) bool { return v.file(path).stamp.IsRegular() }

// List returns a folder's entries in byte order of their names.
func (v *View) List(dir string) ([]Entry, error) {
	f := v.file(dir)
	if f.statErr != nil {
		return nil, f.statErr
	}
	f.listOnce.Do(func() {
		entries, err := list(v.Path(dir))
		f.entries.Store(&entries)
		f.listErr = about(dir, err)
	})
	return *f.entries.Load(), f.listErr
}

func list(dir string) ([]Entry, error) {
	found, err := os.ReadDir(dir)
	entries := make([]Entry, len(found))
	for i, e := range found {
		entries[i] = Entry{e.Name(), e.Type()}
	}
	return entries, err
}

// Read returns the content of a regular file of at most limit bytes.
func (v *View) Read(path string, limit int64) ([]byte, error) {
	f := v.file(path)
	if f.statErr != nil {
		return nil, f.statErr
	}
	data, err := ReadFile(v.Path(path), limit)
	if err == nil && !f.stamp.settled(f.at) { // only the content can show a change
		f.sumOnce.Do(func() { f.sum.Store(new(digest.Of(data))) })
	}
	return data, about(path, err)
}

// Sum returns the digest of a regular file.
func (v *View) Sum(path string) (digest.Sum, error) {
	f := v.file(path)
	if f.statErr != nil {
		return digest.Sum{}, f.statErr
	}
	f.sumOnce.Do(func() {
		if s, ok := v.known[path]; ok && s.Stamp == f.stamp {
			f.sum.Store(&s.Sum)
		} else if sum, err := sumFile(v.Path(path)); err == nil {
			f.sum.Store(&sum)
		} else {
			f.sumErr = about(path, err)
		}
	})
	if f.sumErr != nil {
		return digest.Sum{}, f.sumErr
	}
	return *f.sum.Load(), nil
}

func sumFile(path string) (digest.Sum, error) {
	f, size, err := open(path)
	if err != nil {
		return digest.Sum{}, err
	}
	defer f.Close()
	return digest.OfReader(io.LimitReader(f, size)) // the limit also sizes the copy's buffer
}

// ReadFile reads a regular file of at most limit bytes, a whole number of MiB,
// outside any View.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > limit {
		return nil, about(path, fmt.Errorf("is %d bytes, over the limit of %d MiB", size, limit>>20))
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), about(path, err)
}

// open opens a regular file. It does not wait for a named pipe's writer.
func open(path string) (f *os.File, size int64, err error) {
	f, err = os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, about(path, err)
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("is %s, not a regular file", describe(info.Mode()))
	}
	if err != nil {
		f.Close()
		return nil, 0, about(path, err)
	}
	return f, info.Size(), nil
}

func describe(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "a folder"
	case mode&fs.ModeNamedPipe != 0:
		return "a named pipe"
	default:
		return "a device"
	}
}

// An Error is a failure to read the file at Path.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// about restates an error in terms of path.
func about(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	if errors.Is(err, syscall.ELOOP) {
		err = errors.New("is a loop of symbolic links")
	}
	return &Error{path, err}
}

// Absent reports whether err says only that nothing is at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Litter reports whether a name is hidden, or of the kind that editors leave
// beside a file: ".#x.toml", "._x.c", "x.toml~", "#x.c#".
func Litter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") ||
		strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
}

// WithoutLitter returns the entries whose names are not Litter.
func WithoutLitter(entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return Litter(e.Name) })
}
