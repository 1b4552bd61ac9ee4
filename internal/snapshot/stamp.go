package snapshot

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// A Stamp is what the file system says of a path without reading it. No one can
// set a ctime, so an edit that restores size and mtime still changes the Stamp.
// The zero Stamp is that of a path that cannot be reached.
type Stamp struct {
	Size         int64
	Mtime, Ctime int64 // in nanoseconds
	Inode        uint64
	Mode         uint32 // as stat gives it
}

func stat(path string) (Stamp, error) {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &st)
	}
	if err != nil {
		return Stamp{}, err
	}
	return Stamp{st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino, uint32(st.Mode)}, nil //nolint:unconvert // Mode is narrower on macOS
}

// IsDir reports whether the Stamp is a folder's.
func (s Stamp) IsDir() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// IsRegular reports whether the Stamp is a regular file's.
func (s Stamp) IsRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }

// IsExecutable reports whether the Stamp is a regular file's, with an execute bit.
func (s Stamp) IsExecutable() bool { return s.IsRegular() && s.Perm()&0o111 != 0 }

// Perm returns the permission bits.
func (s Stamp) Perm() fs.FileMode { return fs.FileMode(s.Mode).Perm() }

// settled reports whether any change from the time at onwards must give another
// Stamp. File times advance in ticks, of up to 10 ms where they have a fraction
// and up to 2 s where they have none, and two edits in one tick look alike.
func (s Stamp) settled(at time.Time) bool {
	margin := 25 * time.Millisecond
	if s.Ctime%int64(time.Second) == 0 {
		margin += 2 * time.Second
	}
	return s.Ctime < at.Add(-margin).UnixNano()
}
