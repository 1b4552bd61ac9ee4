// Package atomicfile is the only code that writes a file which another process
// may read. It offers files that appear whole, folders that change places in
// one step, and locks and temporary folders that do not outlive their process.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
)

// Write makes path hold data: a reader finds the old content or the new. It
// does not sync, so it suits files that are verified when read, or made again.
func Write(path string, data []byte) error {
	return WriteVia(filepath.Dir(path), path, data)
}

// WriteVia is Write with the temporary file in the folder via, which must be on
// path's file system.
func WriteVia(via, path string, data []byte) error {
	temp := filepath.Join(via, ".tmp-"+rand.Text())
	err := os.WriteFile(temp, data, 0o666)
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // it may never have been made
		// The temporary name would mean nothing to the user.
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return nil
}
