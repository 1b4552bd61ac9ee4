package build

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

var errReported = errors.New("not published, for reasons already reported")

// publish is a job's last step. It notes the job's results, once the catalog has them.
func (b *builder) publish(ctx context.Context, j *job) error {
	current, err := b.place(ctx, j)
	if current {
		j.results, err = b.results(j)
		b.fail(ctx, err)
	}
	return err
}

// place puts a job's checked images in the catalog, under the program's name and
// each variant's. It reports whether they are there now: in a dry run they may not be.
func (b *builder) place(ctx context.Context, j *job) (current bool, err error) {
	if slices.ContainsFunc(j.images, func(i image) bool { return i.link.result == nil }) {
		for _, e := range j.Entries() {
			b.Report.Would(report.Step{Name: "publish " + e.Name})
		}
		b.transcript.add(func(t *transcript) { t.Published += len(j.Entries()) })
		return false, nil
	}
	images := map[catalog.Image]catalog.File{}
	for _, i := range j.images {
		images[i.Image] = catalog.File{Record: catalog.Record{Sum: i.link.result.sum, Origin: i.origin}, Data: i.link.result.bytes}
	}
	faults := b.keepOthers(ctx, j, images)
	var updates []catalog.Update
	var removals diag.List
	for _, e := range j.Entries() {
		u, notes := b.update(j, e, images)
		if r := u.Entry.Receipt; r != nil && r.Workspace != u.Workspace {
			faults = append(faults, diag.Warnf("%s was published by the workspace %q, and %q is taking it over", b.Catalog.Path(e.Name), r.Workspace, u.Workspace).
				WithFix("if both are in use, rename the program, or give each its own MESH_PROGRAMS_OUT"))
		}
		if !j.makes(catalog.Wasm) && u.Visible() {
			faults = append(faults, b.rejudge(ctx, j, e, images)...)
		}
		updates, removals = append(updates, u), append(removals, notes...)
	}
	if b.say(faults...) {
		return false, errReported
	}
	changed, err := b.apply("publish", updates...)
	if err != nil {
		b.fail(ctx, err)
		return false, err
	}
	b.say(removals...)
	return !changed || !b.DryRun, nil
}

// apply makes the updates that are needed, or in a dry run says which those are.
func (b *builder) apply(verb string, updates ...catalog.Update) (changed bool, err error) {
	updates = slices.DeleteFunc(updates, func(u catalog.Update) bool { return !u.Needed() })
	if !b.DryRun {
		if err := b.Catalog.Publish(updates...); err != nil {
			return false, err
		}
	}
	for _, u := range updates {
		b.transcript.add(func(t *transcript) { t.wrote = true })
		if !u.Visible() {
			continue
		}
		changed = true
		b.transcript.add(func(t *transcript) { t.Published++ })
		if b.DryRun {
			b.Report.Would(report.Step{Name: verb + " " + u.Entry.Name})
		}
	}
	return changed, nil
}

// outdates reports whether the job gives an entry another source.hash, which the
// binaries that are in it would then not match.
func (j *job) outdates(entry catalog.Entry) bool {
	return j.sourceHash != "" && !entry.HasSourceHash(j.sourceHash)
}

func (j *job) makes(slot catalog.Image) bool {
	return slices.ContainsFunc(j.images, func(i image) bool { return i.Image == slot })
}

// update returns what an entry of the job is to become, and notes on what it loses.
func (b *builder) update(j *job, e workspace.Entry, images map[catalog.Image]catalog.File) (u catalog.Update, notes diag.List) {
	u = catalog.Update{Entry: b.Catalog.Entry(e.Name), Workspace: b.workspace.Name}
	u.Files = []catalog.File{catalog.NewFile(catalog.ManifestFile, e.Manifest.Published)}
	undefined := func(name string) {
		if _, ours := u.Entry.Record(u.Workspace, name); ours && u.Entry.Has(name) {
			if notes = append(notes, b.obsolete(b.Catalog.Path(e.Name, name))); b.prunes() {
				u.Drop = append(u.Drop, name)
			}
		}
	}
	if j.sourceHash != "" {
		u.Files = append(u.Files, catalog.NewSourceHash(j.sourceHash))
	} else {
		undefined(catalog.SourceHashFile)
	}
	for _, slot := range catalog.Images() {
		switch file, have := images[slot]; {
		case have && (e.Name != j.Name || j.makes(slot)):
			file.Name = slot.File(e.Name)
			u.Files = append(u.Files, file)
		case slot.Native() && j.outdates(u.Entry) && u.Entry.Has(slot.File(e.Name)):
			u.Drop = append(u.Drop, slot.File(e.Name))
			notes = append(notes, b.removed(b.Catalog.Path(e.Name, slot.File(e.Name)), "it was built from other sources than the new source.hash"))
		case !j.Has(b.Target(slot).Kind):
			undefined(slot.File(e.Name))
		}
	}
	return u, notes
}

func (b *builder) results(j *job) (results []report.Result, err error) {
	for _, i := range j.images {
		data, err := i.link.result.bytes()
		if err != nil {
			return nil, err
		}
		r := report.Result{Kind: report.Wasm, Name: j.Name, Path: b.Catalog.Path(j.Name, i.File(j.Name)), Bytes: len(data)}
		if i.Image == catalog.PTX {
			r.Kind, r.Lines = report.PTX, bytes.Count(data, []byte("\n"))
		} else if i.Native() {
			r.Kind, r.Triple, r.SourceHash = report.Native, string(i.Image), j.sourceHash
		}
		results = append(results, r)
	}
	for _, t := range b.Triples {
		if j.sourceHash != "" && !buildsOn(j.Entry, t) {
			results = append(results, report.Result{Kind: report.NoBinary, Name: j.Name, Path: b.Catalog.Path(j.Name), Triple: t, BuildOS: j.Manifest.BuildOS, SourceHash: j.sourceHash})
		}
	}
	for _, v := range j.Variants {
		results = append(results, report.Result{Kind: report.Variant, Name: v.Name, Path: b.Catalog.Path(v.Name), Parent: j.Name})
	}
	return results, nil
}
