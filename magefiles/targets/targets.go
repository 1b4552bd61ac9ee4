// Package targets holds the Mage targets that build and check a mesh's catalog.
// A magefile gets them all with one import:
//
//	// mage:import
//	"github.com/meshbuildprograms/mesh-build-programs/magefiles/targets"
//
// They take their settings from the MESH_* environment variables.
package targets

import (
	"context"

	"github.com/magefile/mage/mg"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cli"
)

// DefaultRoot is the workspace when MESH_ROOT is not set. A magefile may change
// it in its init function.
var DefaultRoot = "."

// Mage ignores case, so "ptx" finds the function Ptx and "ptx:one" the namespace PTX.
type (
	// PTX holds ptx:one.
	PTX mg.Namespace
	// WASM holds wasm:one.
	WASM mg.Namespace
	// NATIVE holds native:one.
	NATIVE mg.Namespace
	// CHECK holds check:one.
	CHECK mg.Namespace
	// CLEAN holds clean:cache.
	CLEAN mg.Namespace
)

// Programs builds every program and variant into the catalog.
// Each image is checked before it is published. The workspace is MESH_ROOT, and
// the catalog is MESH_PROGRAMS_OUT, by default out/programs in the workspace.
func Programs(ctx context.Context) error { return run(ctx, "programs") }

// Program builds one program and its variants.
// A variant's name builds its parent.
func Program(ctx context.Context, name string) error { return run(ctx, "program", name) }

// Ptx builds the PTX image of every GPU program.
// MESH_PTX_ARCH names the GPU, by default sm_86.
func Ptx(ctx context.Context) error { return run(ctx, "ptx") }

// One builds one program's PTX image.
func (PTX) One(ctx context.Context, name string) error { return run(ctx, "ptx:one", name) }

// Wasm builds the WebAssembly image of every program that has one.
func Wasm(ctx context.Context) error { return run(ctx, "wasm") }

// One builds one program's WebAssembly image.
func (WASM) One(ctx context.Context, name string) error { return run(ctx, "wasm:one", name) }

// Native builds the binary of every native program.
// It builds for this machine, and for the triples in MESH_NATIVE_TARGETS.
func Native(ctx context.Context) error { return run(ctx, "native") }

// One builds one program's native binary.
func (NATIVE) One(ctx context.Context, name string) error { return run(ctx, "native:one", name) }

// Variants builds every program that has variants, and those variants.
func Variants(ctx context.Context) error { return run(ctx, "variants") }

// Check reports all in the catalog that meshd would refuse, or that is stale.
// It writes nothing and needs no compiler.
func Check(ctx context.Context) error { return run(ctx, "check") }

// One checks one entry of the catalog, or one .ptx or .wasm file.
func (CHECK) One(ctx context.Context, name string) error { return run(ctx, "check:one", name) }

// List shows each program, its images, and whether it is up to date.
func List(ctx context.Context) error { return run(ctx, "list") }

// Doctor shows the toolchain, cache and catalog in use, and how to fix what is missing.
func Doctor(ctx context.Context) error { return run(ctx, "doctor") }

// Watch builds, and builds again after each edit, until Ctrl-C.
func Watch(ctx context.Context) error { return run(ctx, "watch") }

// Compdb writes compile_commands.json at the workspace's root, for editors.
func Compdb(ctx context.Context) error { return run(ctx, "compdb") }

// Clean removes the entries that this workspace published.
func Clean(ctx context.Context) error { return run(ctx, "clean") }

// Cache empties the build cache, which all workspaces share.
func (CLEAN) Cache(ctx context.Context) error { return run(ctx, "clean:cache") }

// run does just what the binary does. By the time it fails, it has said why.
func run(ctx context.Context, target string, names ...string) error {
	if status := cli.Main(ctx, DefaultRoot, append([]string{"-target", target, "--"}, names...)); status != cli.Done {
		return mg.Fatalf(status, "%s failed", target)
	}
	return nil
}
