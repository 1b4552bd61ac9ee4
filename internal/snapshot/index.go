package snapshot

import (
	"bytes"
	"encoding/binary"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// A Sighting is a path as it was once seen.
type Sighting struct {
	Path  string
	Stamp Stamp
	Sum   digest.Sum // of its content, or zero
}

// spareSightings is how many files an index may hold that this run did not look
// at. A narrow build must not forget the rest, nor deleted files stay for ever.
const spareSightings = 20_000

// Index returns the digests that a later View may trust, for New. It returns
// nil if the View learnt none that it was not given.
func (v *View) Index() []byte {
	var sightings []Sighting
	learnt := false
	files := v.files()
	for path, f := range files {
		if sum := f.sum.Load(); sum != nil && f.stamp.settled(f.at) {
			s := Sighting{path, f.stamp, *sum}
			sightings = append(sightings, s)
			learnt = learnt || s != v.known[path]
		}
	}
	if !learnt {
		return nil
	}
	limit := len(sightings) + spareSightings
	for path, s := range v.known {
		if f := files[path]; len(sightings) < limit && (f == nil || f.sum.Load() == nil && f.stamp == s.Stamp) {
			sightings = append(sightings, s)
		}
	}
	return Encode(sightings)
}

// fixedSize is the length of an encoded Sighting after its path and a zero byte.
const fixedSize = 5*8 + len(digest.Sum{})

// Encode gives sightings in a form that is quick to read back: this is on the
// path of a run in which nothing has changed.
func Encode(sightings []Sighting) []byte {
	var data []byte
	for _, s := range sightings {
		data = append(append(data, s.Path...), 0)
		for _, n := range [...]uint64{uint64(s.Stamp.Size), uint64(s.Stamp.Mtime), uint64(s.Stamp.Ctime), s.Stamp.Inode, uint64(s.Stamp.Mode)} {
			data = binary.LittleEndian.AppendUint64(data, n)
		}
		data = append(data, s.Sum[:]...)
	}
	return data
}

// Decode reads what Encode wrote.
func Decode(data []byte) (sightings []Sighting, ok bool) {
	sightings = make([]Sighting, 0, len(data)/(fixedSize+32))
	for len(data) > 0 {
		path, rest, _ := bytes.Cut(data, []byte{0})
		if len(rest) < fixedSize {
			return nil, false
		}
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(rest[8*i:]) }
		stamp := Stamp{int64(word(0)), int64(word(1)), int64(word(2)), word(3), uint32(word(4))}
		sightings = append(sightings, Sighting{string(path), stamp, digest.Sum(rest[5*8:])})
		data = rest[fixedSize:]
	}
	return sightings, true
}
