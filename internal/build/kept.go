package build

import (
	"context"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/ptx"
	"github.com/meshbuildprograms/mesh-build-programs/internal/verify"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A switch or a narrow target leaves some of an entry's images as they are. This
// file deals with those.

// keepOthers adds the images that this build leaves out and the program's entry
// holds, since its variants get those too. It warns of any that are out of date.
func (b *builder) keepOthers(ctx context.Context, j *job, images map[catalog.Image]catalog.File) (warnings diag.List) {
	entry := b.Catalog.Entry(j.Name)
	for _, slot := range catalog.Images() {
		name := slot.File(j.Name)
		if _, made := images[slot]; made || !j.Has(b.Target(slot).Kind) || !entry.Stat(name).IsRegular() || slot.Native() && j.outdates(entry) {
			continue
		}
		record, _ := entry.Record(b.workspace.Name, name)
		if record.Sum != entry.Sum(name) {
			record = catalog.Record{Sum: entry.Sum(name)} // not the image that we built
		}
		file := catalog.File{Record: record, Data: func() ([]byte, error) { return entry.Read(name, cache.MaxResult) }}
		if record.Origin == (catalog.Origin{}) && len(j.Variants) > 0 {
			if err := b.vouchFor(ctx, slot, b.Catalog.Path(j.Name, name), file); err != nil {
				warnings = append(warnings, diag.Warnf("the variants of %s do not get an image that fails its check: %v", j.Name, err).
					WithFix("build %s again with that image", j.Name))
				continue
			}
		}
		images[slot] = file
		b.planning.Lock()
		if Stale(b.workspace, j.Program, b.Target(slot).Kind, record) {
			warnings = append(warnings, diag.Warnf("%s is stale: it is older than its sources, and this run leaves it as it is", b.Catalog.Path(j.Name, name)).
				WithFix("build %s again with that image", j.Name))
		}
		b.planning.Unlock()
	}
	return warnings
}

// Stale reports whether the files of an image's closure have changed since its
// Record was written. An image that we did not build is never stale.
func Stale(ws *workspace.Workspace, p *workspace.Program, kind workspace.Kind, r catalog.Record) bool {
	if r.Origin == (catalog.Origin{}) {
		return false
	}
	closure, err := ws.Closure(p, kind)
	return err != nil || closure.Sources != r.Sources
}

// vouchFor checks an image that we did not build, before we copy it. It may be for
// another arch than this run's, and each manifest's limits are for rejudge.
func (b *builder) vouchFor(ctx context.Context, slot catalog.Image, path string, file catalog.File) error {
	image, err := file.Data()
	if err != nil {
		return err
	}
	for _, f := range verify.Image(ctx, slot, path, image, b.Arch, verify.Lenient) {
		if f.Kind != string(ptx.Target) {
			return f.Diagnostic
		}
	}
	return nil
}

// rejudge holds a kept wasm image to an entry's manifest, which may be new.
func (b *builder) rejudge(ctx context.Context, j *job, e workspace.Entry, images map[catalog.Image]catalog.File) diag.List {
	file, kept := images[catalog.Wasm]
	if !kept {
		return nil
	}
	image, err := file.Data()
	if err != nil {
		return diag.From(err)
	}
	faults := verify.Image(ctx, catalog.Wasm, b.Catalog.Path(j.Name, catalog.Wasm.File(j.Name)), image, b.Arch, wasmJudges(e)...)
	return verify.Tell(slices.DeleteFunc(faults, func(f verify.Fault) bool { return !f.OfManifest }), verify.Sources{})
}
