package snapshot

import (
	"maps"
	"slices"
	"time"
)

// Held reports whether what the View says of path was true all the while from
// since until now. If so, a tool that started then read what the View reads.
func (v *View) Held(path string, since time.Time) bool {
	f := v.file(path)
	if f.at.After(since) && !f.stamp.settled(since) {
		return false // first seen after the start, and too new to vouch for
	}
	return !v.changed(path, f)
}

// Changed reports whether anything that the View has read is now different.
// Litter that comes or goes in a folder is no change.
func (v *View) Changed() bool {
	for path, f := range v.files() {
		if v.changed(path, f) {
			return true
		}
	}
	return false
}

func (v *View) changed(path string, f *file) bool {
	now, _ := stat(v.Path(path))
	if now == f.stamp && now.settled(f.at) {
		return false
	}
	if now.IsDir() && f.stamp.IsDir() && now.Inode == f.stamp.Inode {
		before := f.entries.Load()
		if before == nil {
			return false
		}
		entries, _ := list(v.Path(path))
		return !slices.Equal(WithoutLitter(entries), WithoutLitter(*before))
	}
	if before := f.sum.Load(); now == f.stamp && before != nil {
		sum, _ := sumFile(v.Path(path))
		return sum != *before
	}
	return now != f.stamp
}

// files returns all that the View has asked about. Its callers run once the
// View's other users are done.
func (v *View) files() map[string]*file {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.seen)
}

// Sightings returns every path that the View has asked about, as this process
// opens it. They are settled if Unchanged can be trusted with them later.
func (v *View) Sightings() (sightings []Sighting, settled bool) {
	settled = true
	for path, f := range v.files() {
		stamp := f.stamp
		if stamp.IsDir() && f.entries.Load() == nil {
			stamp = stamp.identity()
		}
		sightings = append(sightings, Sighting{Path: v.Path(path), Stamp: stamp})
		settled = settled && stamp.settled(f.at) && f.sumErr == nil && f.listErr == nil
	}
	return sightings, settled
}

// identity is all that matters of a folder whose names were never read.
func (s Stamp) identity() Stamp { return Stamp{Inode: s.Inode, Mode: s.Mode} }

// Unchanged reports whether every path still has the stamp it was seen with.
func Unchanged(sightings []Sighting) bool {
	return !slices.ContainsFunc(sightings, func(s Sighting) bool {
		now, _ := stat(s.Path)
		return now != s.Stamp && (!now.IsDir() || now.identity() != s.Stamp)
	})
}
