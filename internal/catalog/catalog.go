// Package catalog reads and writes the folder that meshd loads programs from.
// meshd takes no lock, so an entry changes as a whole, in one step, or not at
// all. Each entry holds a receipt of the files that we put there, and nothing
// else is ever deleted. The package does not know how images are made.
package catalog

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

// The files of an entry that have the same name in all.
const (
	ManifestFile   = "program.toml"
	SourceHashFile = "source.hash"
	ReceiptFile    = ".receipt.json"
)

// An Image is a place for one in an entry: Wasm, PTX, or a native triple.
type Image string

// The images that are not native.
const (
	Wasm Image = "wasm"
	PTX  Image = "ptx"
)

// Images lists every Image, in the order in which they are reported.
func Images() []Image {
	images := []Image{Wasm, PTX}
	for _, t := range triple.All {
		images = append(images, Image(t))
	}
	return images
}

// Native reports whether the Image is a triple.
func (i Image) Native() bool { return i != Wasm && i != PTX }

// File returns the Image's path within the entry of that name.
func (i Image) File(entry string) string {
	if i.Native() {
		return string(i) + "/" + entry
	}
	return entry + "." + string(i)
}

// A Catalog is safe for concurrent use, on different entries. It reads through a
// View, so it goes on showing an entry as it was before Publish.
type Catalog struct {
	View *snapshot.View // rooted at the catalog
	Disk atomicfile.Disk
	// Retire, if set, takes a replaced folder away without deleting it, for the
	// sake of a reader that has it open.
	Retire func(dir string) error

	leftovers sync.WaitGroup
}

// Path returns the path of an entry, or of a file in one, as the user would write it.
func (c *Catalog) Path(elements ...string) string {
	return c.View.Root() + "/" + strings.Join(elements, "/")
}

// Names returns the folders that meshd would take for entries, and those that
// have a receipt.
func (c *Catalog) Names() (names []string, err error) {
	entries, err := c.View.List(".")
	if err != nil && !snapshot.Absent(err) {
		return nil, fmt.Errorf("cannot read the catalog %s: %w", c.View.Root(), err)
	}
	for _, e := range entries {
		if !strings.HasPrefix(e.Name, ".") && (c.View.Exists(e.Name+"/"+ManifestFile) || c.View.Exists(e.Name+"/"+ReceiptFile)) {
			names = append(names, e.Name)
		}
	}
	return names, nil
}

// Lock makes the catalog if need be, makes the caller its only writer until
// unlock, and clears what a killed run left. It calls waiting if it must wait.
func (c *Catalog) Lock(ctx context.Context, waiting func()) (unlock func(), err error) {
	if err := c.Disk.Mkdir(c.View.Root()); err != nil {
		return nil, fmt.Errorf("cannot make the catalog: %w", err)
	}
	release, err := atomicfile.Lock(ctx, c.View.Root(), waiting)
	if err != nil {
		return nil, err
	}
	c.clearStages()
	return func() {
		c.leftovers.Wait()
		release()
	}, nil
}

// clearStages leaves a stage that it cannot delete: it is hidden, and harms nothing.
func (c *Catalog) clearStages() {
	entries, _ := c.View.List(".")
	for _, e := range entries {
		if strings.HasPrefix(e.Name, stagePrefix) {
			_ = c.Disk.Remove(c.Path(e.Name))
		}
	}
}
