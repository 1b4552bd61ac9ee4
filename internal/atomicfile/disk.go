package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/otiai10/copy"
)

// ErrNoExchange says that a file system cannot swap two folders in one step.
var ErrNoExchange = errors.New("the file system cannot exchange folders")

// An Op names one of a Disk's operations.
type Op string

// The operations of a Disk.
const (
	OpMkdir    Op = "mkdir"
	OpCreate   Op = "create"
	OpCopy     Op = "copy"
	OpSync     Op = "sync"
	OpRename   Op = "rename"
	OpExchange Op = "exchange"
	OpRemove   Op = "remove"
)

// A Disk does the file operations of which a publish is made. The zero Disk is
// the real one.
type Disk struct {
	// Fault, if set, is asked before each operation, which fails with what it
	// returns. It lets a test break every operation in turn.
	Fault func(op Op, path string) error
}

func (d Disk) do(op Op, path string, work func() error) error {
	if d.Fault != nil {
		if err := d.Fault(op, path); err != nil {
			return &fs.PathError{Op: string(op), Path: path, Err: err}
		}
	}
	return work()
}

// Mkdir makes a folder and its missing parents.
func (d Disk) Mkdir(path string) error {
	return d.do(OpMkdir, path, func() error { return os.MkdirAll(path, 0o755) })
}

// Create makes a file that must not exist, with exactly the given mode.
func (d Disk) Create(path string, data []byte, mode fs.FileMode) error {
	return d.do(OpCreate, path, func() error {
		defer holdForks()()
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if err != nil {
			return err
		}
		_, err = f.Write(data)
		return errors.Join(err, f.Chmod(mode), f.Close())
	})
}

// Copy makes dst, which must not exist, a copy of the file or link src, with
// its mode and times. A pipe, socket or device has no content, so it is linked.
func (d Disk) Copy(src, dst string) error {
	return d.do(OpCopy, dst, func() error {
		info, err := os.Lstat(src)
		if err != nil {
			return err
		}
		if _, err := os.Lstat(dst); err == nil { // the library would truncate it
			return &fs.PathError{Op: string(OpCopy), Path: dst, Err: fs.ErrExist}
		}
		if info.Mode().Type()&^fs.ModeSymlink != 0 {
			return os.Link(src, dst)
		}
		defer holdForks()()
		return copy.Copy(src, dst, copy.Options{PreserveTimes: info.Mode().IsRegular()})
	})
}

// holdForks keeps this process from forking until the returned function is
// called. A child forked while a file is open for writing holds it open until
// it execs, and in that time running the file fails with "text file busy".
func holdForks() (release func()) {
	syscall.ForkLock.RLock()
	return syscall.ForkLock.RUnlock
}

// Sync puts a file's content, or a folder's names, on stable storage.
func (d Disk) Sync(path string) error {
	return d.do(OpSync, path, func() error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		err = f.Sync()
		if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
			err = nil // some network file systems sync no folders
		}
		return errors.Join(err, f.Close())
	})
}

// SyncTree syncs dir and every file and folder in it.
func (d Disk) SyncTree(dir string) error {
	return filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() && !e.Type().IsRegular() {
			return err
		}
		return d.Sync(path)
	})
}

// Rename moves a file over another, or a folder to a free name.
func (d Disk) Rename(from, to string) error {
	return d.do(OpRename, to, func() error { return os.Rename(from, to) })
}

// Exchange swaps two folders in one step, or fails with ErrNoExchange.
func (d Disk) Exchange(a, b string) error {
	return d.do(OpExchange, b, func() error {
		switch err := exchange(a, b); {
		case err == nil:
			return nil
		// An overlay file system answers EXDEV for a folder of a lower layer.
		case errors.Is(err, syscall.EINVAL), errors.Is(err, syscall.EXDEV), errors.Is(err, errors.ErrUnsupported):
			return ErrNoExchange
		default:
			return &fs.PathError{Op: string(OpExchange), Path: b, Err: err}
		}
	})
}

// Remove deletes a file, or a folder with all in it. A missing one is no error.
func (d Disk) Remove(path string) error {
	return d.do(OpRemove, path, func() error { return os.RemoveAll(path) })
}
