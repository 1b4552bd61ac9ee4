package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes the folder dir for this caller alone, until unlock is called or
// the process dies. If another holds it, Lock calls waiting once, and waits.
func Lock(ctx context.Context, dir string, waiting func()) (unlock func(), err error) {
	lock, held, err := tryLock(dir)
	if err == nil && !held {
		waiting()
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil // exiting releases it in any case
}

// tryLock locks the folder itself, which leaves no file behind. NFS locks only
// what is open for writing, so there it locks a hidden file in the folder.
func tryLock(dir string) (lock *flock.Flock, held bool, err error) {
	lock = flock.New(dir, flock.SetFlag(os.O_RDONLY|syscall.O_DIRECTORY))
	held, err = lock.TryLock()
	if errors.Is(err, syscall.EBADF) || errors.Is(err, syscall.EISDIR) {
		lock = flock.New(filepath.Join(dir, ".lock"), flock.SetFlag(os.O_RDWR|os.O_CREATE), flock.SetPermissions(0o666))
		held, err = lock.TryLock()
	}
	return lock, held, err
}
