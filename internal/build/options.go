package build

import (
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// Options are all that the user has said, but the target.
type Options struct {
	Root, Out string // the workspace and the catalog, as the user wrote them
	Arch      string
	Triples   []string // in byte order, this machine's among them

	WasmOnly, NativeOnly, SkipWasm bool
	Strict, DryRun, Explain        bool

	Jobs    int
	TempDir string
	Tools   toolchain.Config
	Cache   cache.Config
}

// A Goal narrows a build. The zero Goal is every image of every program.
type Goal struct {
	Kind     workspace.Kind // only images of this kind
	Variants bool           // only programs that have variants
	Names    []string       // only these programs, or these variants' parents
}

// full reports whether a build leaves nothing out. Only such a build prunes.
func (o Options) full(g Goal) bool {
	return g.Kind == "" && !g.Variants && len(g.Names) == 0 && !o.WasmOnly && !o.NativeOnly && !o.SkipWasm
}

// Writes returns the images of an entry that the switches leave on, and whether
// they leave its manifest on. The entry's manifest must have been read.
func (o Options) Writes(e workspace.Entry) (images []catalog.Image, manifest bool) {
	if e.Has(workspace.Executable) {
		for _, t := range o.Triples {
			if !o.WasmOnly && buildsOn(e, t) {
				images = append(images, catalog.Image(t))
			}
		}
		return images, !o.WasmOnly
	}
	if e.Has(workspace.Wasm) && !o.SkipWasm && !o.NativeOnly {
		images = append(images, catalog.Wasm)
	}
	if e.Has(workspace.PTX) && !o.WasmOnly && !o.NativeOnly {
		images = append(images, catalog.PTX)
	}
	return images, !o.NativeOnly || !e.Has(workspace.PTX)
}

func buildsOn(e workspace.Entry, t string) bool {
	return e.Manifest.BuildOS == "" || e.Manifest.BuildOS == triple.OS(t)
}

// Target returns the machine that an image is built for.
func (o Options) Target(image catalog.Image) toolchain.Target {
	switch image {
	case catalog.PTX:
		return toolchain.Target{Kind: workspace.PTX, Arch: o.Arch}
	case catalog.Wasm:
		return toolchain.Target{Kind: workspace.Wasm, Arch: o.Arch}
	default:
		return toolchain.Target{Kind: workspace.Executable, Arch: o.Arch, Triple: string(image)}
	}
}
