package inspect

import (
	"context"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/sourcehash"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// List shows the workspace's programs: all, or those named. It judges by the
// receipts, so it needs no compiler and no cache.
func List(_ context.Context, s *build.Session, names []string) {
	ws, programs := selectPrograms(s, names)
	if ws == nil {
		return
	}
	hasher := sourcehash.New(s.Host.Sources)
	var rows []report.Program
	for _, p := range programs {
		row := report.Program{Name: p.Name, Backends: []string{}, Variants: []string{}, Images: []report.Image{}}
		if p.Manifest != nil {
			for _, backend := range p.Manifest.Backends {
				row.Backends = append(row.Backends, string(backend))
			}
		}
		for _, v := range p.Variants {
			row.Variants = append(row.Variants, v.Name)
		}
		entry := s.Catalog.Entry(p.Name)
		for _, slot := range catalog.Images() {
			if file := slot.File(p.Name); entry.Has(file) {
				row.Images = append(row.Images, report.Image{Kind: string(slot), Path: s.Catalog.Path(p.Name, file), Bytes: entry.Stat(file).Size})
			}
		}
		row.State, row.Why = state(s, ws, hasher, p)
		rows = append(rows, row)
	}
	s.Report.List(rows)
}

// selectPrograms scans the workspace, which is nil if that fails, and reports the errors.
func selectPrograms(s *build.Session, names []string) (*workspace.Workspace, []*workspace.Program) {
	ws, err := workspace.Scan(s.Host.Sources)
	if err != nil {
		s.Report.Fail(err)
		return nil, nil
	}
	programs, faults := ws.Select(names)
	s.Say(faults...)
	sayErrors(s, ws, programs)
	return ws, programs
}

// sayErrors reports what would stop a build of programs, but no warning or note.
func sayErrors(s *build.Session, ws *workspace.Workspace, programs []*workspace.Program) {
	faults := slices.Clone(ws.Faults)
	for _, p := range programs {
		faults = append(faults, p.Faults...)
	}
	s.Say(slices.DeleteFunc(faults, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })...)
}

func state(s *build.Session, ws *workspace.Workspace, hasher *sourcehash.Hasher, p *workspace.Program) (state report.State, why string) {
	if p.Faults.HasError() {
		return report.Broken, "a manifest has an error"
	}
	slots, _ := s.Writes(p.Entry)
	origins := map[catalog.Image]catalog.Origin{}
	for _, slot := range slots {
		closure, err := ws.Closure(p, s.Target(slot).Kind)
		if err != nil {
			return report.Broken, diag.From(err)[0].Error()
		}
		origins[slot] = catalog.Origin{Sources: closure.Sources, Settings: s.Settings(ws, slot)}
	}
	if !s.Catalog.Entry(p.Name).Has(catalog.ManifestFile) {
		return report.NotBuilt, ""
	}
	native, hash := p.Has(workspace.Executable), ""
	if native {
		hash, _ = build.SourceHash(s, hasher, p)
	}
	for _, e := range p.Entries() {
		entry := s.Catalog.Entry(e.Name)
		switch {
		case !entry.Has(catalog.ManifestFile):
			return report.Stale, e.Name + " is missing"
		case !entry.Of(ws.Name):
			return report.Stale, e.Name + " has no receipt from this workspace"
		case entry.Sum(catalog.ManifestFile) != digest.Of(e.Manifest.Published):
			return report.Stale, e.File + " changed"
		}
		for _, slot := range slots {
			if why := outdated(entry, ws.Name, slot, origins[slot]); why != "" {
				return report.Stale, why
			}
		}
		if native && !entry.HasSourceHash(hash) {
			return report.Stale, "source.hash changed"
		}
	}
	return report.UpToDate, ""
}

// outdated says why an entry's image is not one of that Origin, or returns "".
func outdated(entry catalog.Entry, workspace string, slot catalog.Image, want catalog.Origin) string {
	file := slot.File(entry.Name)
	switch record, _ := entry.Record(workspace, file); {
	case !entry.Has(file):
		return file + " is missing"
	case record.Sum != entry.Sum(file), slot.Native() && !entry.Stat(file).IsExecutable():
		return file + " is not as it was published"
	case record.Sources != want.Sources:
		return "the sources of " + file + " changed"
	case record.Settings != want.Settings:
		return "the flags or arch of " + file + " changed"
	}
	return ""
}
