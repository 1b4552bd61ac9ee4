package snapshot

import (
	"maps"
	"slices"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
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
// opens it, for Unchanged. What was read too soon after a change for its stamp to
// prove anything comes with a digest. They are whole unless a read failed.
func (v *View) Sightings() (sightings []Sighting, whole bool) {
	whole = true
	for path, f := range v.files() {
		s := Sighting{Path: v.Path(path), Stamp: f.stamp}
		switch entries, sum := f.entries.Load(), f.sum.Load(); {
		case f.stamp.IsDir() && entries == nil:
			s.Stamp = f.stamp.identity()
		case f.stamp.settled(f.at):
		case entries != nil:
			s.Sum = sumEntries(*entries)
		case sum != nil:
			s.Sum = *sum
		}
		sightings = append(sightings, s)
		whole = whole && f.sumErr == nil && f.listErr == nil
	}
	return sightings, whole
}

// identity is all that matters of a folder whose names were never read.
func (s Stamp) identity() Stamp { return Stamp{Inode: s.Inode, Mode: s.Mode} }

func sumEntries(entries []Entry) digest.Sum {
	var parts []string
	for _, e := range entries {
		parts = append(parts, e.Name, e.Type.String())
	}
	return digest.OfStrings(parts...)
}

// Unchanged reports whether every path is as it was seen. It drops the digests
// that are no longer needed, now that their stamps are old, and says if it did.
func Unchanged(sightings []Sighting) (unchanged, lighter bool) {
	start := time.Now()
	for i, s := range sightings {
		now, _ := stat(s.Path)
		if now != s.Stamp && (!now.IsDir() || now.identity() != s.Stamp) {
			return false, false
		}
		if s.Sum == (digest.Sum{}) {
			continue
		}
		var sum digest.Sum
		if now.IsDir() {
			entries, _ := list(s.Path)
			sum = sumEntries(entries)
		} else {
			sum, _ = sumFile(s.Path)
		}
		if sum != s.Sum {
			return false, false
		}
		if now.settled(start) {
			sightings[i].Sum, lighter = digest.Sum{}, true
		}
	}
	return true, lighter
}
