package catalog

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// An Update is what an entry is to become. Files that it does not name stay.
type Update struct {
	Entry     Entry
	Workspace string
	Files     []File
	Drop      []string
}

// A File is one to publish.
type File struct {
	Record
	Data func() ([]byte, error) // called only if it must be written
}

// NewFile returns a File that holds data.
func NewFile(name string, data []byte) File {
	return File{Record{Name: name, Sum: digest.Of(data)}, func() ([]byte, error) { return data, nil }}
}

// NewSourceHash returns the source.hash file that holds hash.
func NewSourceHash(hash string) File { return NewFile(SourceHashFile, []byte(hash+"\n")) }

func (f File) mode() fs.FileMode {
	if strings.Contains(f.Name, "/") { // only a native binary is in a subfolder
		return 0o755
	}
	return 0o644
}

// Removal returns the Update that takes away all that e's receipt lists, and the receipt.
func Removal(e Entry) Update {
	u := Update{Entry: e, Workspace: e.Receipt.Workspace, Drop: []string{ReceiptFile}}
	for _, r := range e.Receipt.Files {
		u.Drop = append(u.Drop, r.Name)
	}
	return u
}

// writes reports whether the Update puts a file at that name.
func (u Update) writes(name string) bool {
	return slices.ContainsFunc(u.Files, func(f File) bool { return f.Name == name })
}

// Visible reports whether the Update changes a file that meshd may read.
func (u Update) Visible() bool {
	return slices.ContainsFunc(u.Drop, u.Entry.Has) || slices.ContainsFunc(u.Files, func(f File) bool {
		executable := f.mode()&0o111 != 0
		return u.Entry.Sum(f.Name) != f.Sum || executable && u.Entry.Stat(f.Name).Perm()&f.mode() != f.mode()
	})
}

// Needed reports whether the Update changes anything, if only the receipt.
func (u Update) Needed() bool {
	return u.Visible() || u.Files != nil && u.Entry.Sum(ReceiptFile) != u.receipt().Sum
}

// receipt lists the Update's files, and those of ours that it leaves in place.
func (u Update) receipt() File {
	r := Receipt{Version: receiptVersion, Workspace: u.Workspace}
	for _, f := range u.Files {
		r.Files = append(r.Files, f.Record)
	}
	if u.Entry.Of(u.Workspace) {
		for _, old := range u.Entry.Receipt.Files {
			if !u.writes(old.Name) && !slices.Contains(u.Drop, old.Name) && u.Entry.Has(old.Name) {
				r.Files = append(r.Files, old)
			}
		}
	}
	return NewFile(ReceiptFile, r.encode())
}
