package catalog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

const (
	receiptVersion = 1
	maxSmallFile   = 1 << 20
)

// A Receipt says who published an entry, and what. It holds no time and no
// absolute path, so two checkouts write the same one.
type Receipt struct {
	Version   int      `json:"version"`
	Workspace string   `json:"workspace"`
	Files     []Record `json:"files"` // by name
}

// A Record is a Receipt's line for one file.
type Record struct {
	Name string     `json:"name"`
	Sum  digest.Sum `json:"sha256"`
	Origin
}

// An Origin says what an image was made from. It is zero for other files, and
// for a variant's copy of an image that we did not build.
type Origin struct {
	Toolchain string     `json:"toolchain,omitempty"`
	Sources   digest.Sum `json:"sources,omitzero"`  // the closure's files
	Settings  digest.Sum `json:"settings,omitzero"` // the root's flags, and the arch
}

func (r Receipt) encode() []byte {
	slices.SortFunc(r.Files, func(a, b Record) int { return strings.Compare(a.Name, b.Name) })
	data, _ := json.MarshalIndent(r, "", "  ") // these types always marshal
	return append(data, '\n')
}

// An Entry is one folder of the catalog, as it is. The folder may be absent.
type Entry struct {
	Name    string
	Receipt *Receipt // nil if there is none that this version can read

	view *snapshot.View
}

// Entry reads the receipt of the entry of that name.
func (c *Catalog) Entry(name string) Entry {
	e := Entry{Name: name, view: c.View}
	var r Receipt
	if data, err := e.Read(ReceiptFile, maxSmallFile); err == nil && json.Unmarshal(data, &r) == nil && r.Version == receiptVersion {
		// Whatever a receipt claims, only the files of the layout can be ours.
		r.Files = slices.DeleteFunc(r.Files, func(f Record) bool {
			return f.Name != ManifestFile && f.Name != SourceHashFile && !slices.ContainsFunc(Images(), func(i Image) bool { return i.File(name) == f.Name })
		})
		e.Receipt = &r
	}
	return e
}

// Of reports whether the workspace of that name published the Entry.
func (e Entry) Of(workspace string) bool { return e.Receipt != nil && e.Receipt.Workspace == workspace }

// Record returns what the receipt says of a file, if that workspace published it.
func (e Entry) Record(workspace, file string) (Record, bool) {
	if e.Of(workspace) {
		if i := slices.IndexFunc(e.Receipt.Files, func(r Record) bool { return r.Name == file }); i >= 0 {
			return e.Receipt.Files[i], true
		}
	}
	return Record{}, false
}

// Has reports whether the Entry has a file.
func (e Entry) Has(file string) bool { return e.view.Exists(e.Name + "/" + file) }

// HasSourceHash reports whether the Entry's source.hash holds hash.
func (e Entry) HasSourceHash(hash string) bool {
	return e.Sum(SourceHashFile) == NewSourceHash(hash).Sum
}

// Stat returns a file's stamp, which is zero if there is no such file.
func (e Entry) Stat(file string) snapshot.Stamp {
	stamp, _ := e.view.Stat(e.Name + "/" + file)
	return stamp
}

// Sum returns a file's digest, which is zero if it cannot be read.
func (e Entry) Sum(file string) digest.Sum {
	sum, _ := e.view.Sum(e.Name + "/" + file)
	return sum
}

// Read returns a file of at most limit bytes.
func (e Entry) Read(file string, limit int64) ([]byte, error) {
	return e.view.Read(e.Name+"/"+file, limit)
}
