package catalog

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// stagePrefix starts the hidden folders in which entries are put together. Being
// inside the catalog, they are on its file system whatever links lead there.
const stagePrefix = ".stage-"

// grace is how long a replaced folder stays whole if it cannot be retired.
const grace = 100 * time.Millisecond

// Publish makes the Updates that are needed. The caller holds the lock. All are
// staged and synced before the first becomes visible, so a full disk changes
// none. After any failure, each entry is wholly old or wholly new.
func (c *Catalog) Publish(updates ...Update) error {
	updates = slices.DeleteFunc(slices.Clone(updates), func(u Update) bool { return !u.Needed() })
	if len(updates) == 0 {
		return nil
	}
	root, err := filepath.EvalSymlinks(c.View.Root()) // from here on, paths may be cleaned
	if err != nil {
		return failure(c.View.Root(), err)
	}
	stage := filepath.Join(root, stagePrefix+rand.Text())
	var changes []*change
	for _, u := range updates {
		changes = append(changes, &change{Update: u, disk: c.Disk, live: filepath.Join(root, u.Entry.Name), staged: stage + "/" + u.Entry.Name})
	}
	defer c.discard(stage, changes)
	for _, phase := range []func(*change) error{(*change).prepare, (*change).commit} {
		for _, ch := range changes {
			if err := phase(ch); err != nil {
				return failure(c.Path(ch.Entry.Name), err)
			}
		}
	}
	if err := c.Disk.Sync(c.View.Root()); err != nil {
		return failure(c.Path(changes[0].Entry.Name), err)
	}
	return nil
}

func failure(entry string, err error) error {
	if d, ok := errors.AsType[diag.Diagnostic](err); ok {
		return d
	}
	return diag.Errorf("cannot publish %s: %v", entry, err)
}

// discard gets rid of a stage. If entries were replaced it holds their old
// folders, in which a reader may be halfway through its files.
func (c *Catalog) discard(stage string, changes []*change) {
	if !slices.ContainsFunc(changes, func(ch *change) bool { return ch.replaced }) {
		_ = c.Disk.Remove(stage) // or else the next run does
	} else if c.Retire == nil || c.Retire(stage) != nil {
		c.leftovers.Go(func() {
			time.Sleep(grace)
			_ = c.Disk.Remove(stage)
		})
	}
}

// A change is an Update on its way.
type change struct {
	Update
	disk         atomicfile.Disk
	live, staged string

	exists   bool     // the live folder
	carried  bool     // something in it stays
	doomed   []string // what was found in it of Drop, and what is in our files' way
	replaced bool     // the old folder is now at staged
}

// prepare puts the whole new entry together, or its receipt if nothing else changes.
func (ch *change) prepare() error {
	info, err := os.Lstat(ch.live)
	if ch.exists = err == nil; ch.exists && !info.IsDir() {
		return diag.Errorf("cannot publish %s: a file or symbolic link is there, where the entry's folder belongs", ch.live).WithFix("move it away")
	}
	if err := ch.disk.Mkdir(ch.staged); err != nil {
		return err
	}
	var files []File
	if ch.Visible() {
		if files = slices.Clone(ch.Files); ch.exists {
			if err := ch.carry(); err != nil {
				return err
			}
		}
	}
	if ch.Files != nil {
		files = append(files, ch.receipt())
	}
	for _, f := range files {
		if err := ch.write(f); err != nil {
			return err
		}
	}
	if ch.exists { // keep what access the owner gave, where we may
		_ = os.Chmod(ch.staged, info.Mode()|0o700)
	}
	return ch.disk.SyncTree(ch.staged)
}

func (ch *change) write(f File) error {
	data, err := f.Data()
	if err != nil {
		return err
	}
	file := ch.staged + "/" + f.Name
	if err := ch.disk.Mkdir(path.Dir(file)); err != nil {
		return err
	}
	return ch.disk.Create(file, data, f.mode())
}

// carry copies into the stage all of the live folder that the Update leaves alone.
func (ch *change) carry() error {
	return filepath.WalkDir(ch.live, func(file string, e fs.DirEntry, err error) error {
		if err != nil || file == ch.live {
			return err
		}
		name := strings.TrimPrefix(file, ch.live+"/")
		inside := func(other string) bool { return path.Dir(other) == name }
		switch ours := ch.writes(name) || name == ReceiptFile; {
		case e.IsDir() && ours:
			return fmt.Errorf("%s is a folder, where a file belongs", name)
		case e.IsDir() && slices.ContainsFunc(ch.Drop, inside):
			return nil // a triple's folder goes with its binary, unless it holds more
		case e.IsDir():
			ch.carried = true
			return ch.disk.Mkdir(ch.staged + "/" + name)
		case slices.Contains(ch.Drop, name), slices.ContainsFunc(ch.Files, func(f File) bool { return inside(f.Name) }):
			ch.doomed = append(ch.doomed, name)
			return nil
		case ours:
			return nil
		}
		ch.carried = true
		if err := ch.disk.Mkdir(path.Dir(ch.staged + "/" + name)); err != nil {
			return err
		}
		return ch.disk.Copy(file, ch.staged+"/"+name)
	})
}

// commit makes the staged entry the live one.
func (ch *change) commit() error {
	var err error
	switch {
	case !ch.Visible():
		return errors.Join(ch.move(ReceiptFile), ch.disk.Sync(ch.live))
	case !ch.exists:
		return ch.disk.Rename(ch.staged, ch.live)
	case ch.Files == nil && !ch.carried:
		err = ch.disk.Rename(ch.live, ch.staged+"/removed")
	default:
		if err = ch.disk.Exchange(ch.staged, ch.live); errors.Is(err, atomicfile.ErrNoExchange) {
			return ch.commitFileByFile()
		}
	}
	ch.replaced = err == nil
	return err
}

func (ch *change) move(name string) error {
	if err := ch.disk.Mkdir(path.Dir(ch.live + "/" + name)); err != nil {
		return err
	}
	return ch.disk.Rename(ch.staged+"/"+name, ch.live+"/"+name)
}
