package inspect

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/manifest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/verify"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// checkEntry returns all for which meshd would refuse an entry.
func (c *checker) checkEntry(ctx context.Context, entry catalog.Entry, verdict *report.Checked) diag.List {
	e, faults := c.checkManifest(entry)
	var required []catalog.Image
	if e.Manifest != nil {
		required, _ = c.Writes(e)
	}
	needsHash, judge := e.Has(workspace.Executable), verify.Lenient
	if e.Has(workspace.Wasm) {
		judge = verify.JudgeOf(e.File, e.Manifest)
	}
	for _, slot := range catalog.Images() {
		file := slot.File(entry.Name)
		at := diag.Place{File: c.Catalog.Path(entry.Name, file)}
		if !entry.Has(file) {
			if slices.Contains(required, slot) {
				faults = append(faults, at.Errorf("the image is missing, although the manifest has the backends %q", e.Manifest.Backends).
					WithFix("build it, or set the switches that the catalog was built with"))
			}
			continue
		}
		if image, err := entry.Read(file, cache.MaxResult); err != nil {
			faults = append(faults, unreadable(at, err))
		} else {
			faults = append(faults, c.checkImage(ctx, slot, at.File, image, judge, verdict)...)
		}
		if needsHash = needsHash || slot.Native(); slot.Native() && entry.Stat(file).Perm()&0o100 == 0 {
			faults = append(faults, at.Errorf("the binary lacks its execute bit").WithFix("chmod 755 it, or build it again"))
		}
	}
	if needsHash {
		faults = append(faults, c.checkSourceHash(entry)...)
	}
	return faults
}

func unreadable(at diag.Place, err error) diag.Diagnostic {
	if e, ok := errors.AsType[*snapshot.Error](err); ok {
		err = e.Err
	}
	return at.Errorf("%v", err)
}

// checkManifest holds a published manifest to meshd's rules, which know no warnings.
func (c *checker) checkManifest(entry catalog.Entry) (e workspace.Entry, faults diag.List) {
	e = workspace.Entry{Name: entry.Name, File: c.Catalog.Path(entry.Name, catalog.ManifestFile)}
	text, err := entry.Read(catalog.ManifestFile, manifest.MaxSize)
	if err != nil {
		return e, diag.List{unreadable(diag.Place{File: e.File}, err)}
	}
	e.Manifest, faults = manifest.Check(e.File, text)
	if e.Manifest != nil && e.Manifest.Name != e.Name {
		faults = append(faults, diag.Place{File: e.File, Line: e.Manifest.NameLine}.Errorf("name must be %q, as its folder is, not %q", e.Name, e.Manifest.Name).
			WithFix("rename the program in its workspace, not in the catalog"))
	}
	return e, faults
}

func (c *checker) checkSourceHash(entry catalog.Entry) diag.List {
	at := diag.Place{File: c.Catalog.Path(entry.Name, catalog.SourceHashFile)}
	text, err := entry.Read(catalog.SourceHashFile, manifest.MaxSize)
	switch {
	case snapshot.Absent(err):
		return diag.List{at.Errorf("it is missing, and a native program needs it").WithFix("build %s again", entry.Name)}
	case err != nil:
		return diag.List{unreadable(at, err)}
	case len(text) != 17 || strings.TrimLeft(string(text), "0123456789abcdef") != "\n":
		return diag.List{at.Errorf("it is not 16 lower-case hex digits and a newline").WithFix("build %s again", entry.Name)}
	}
	return nil
}

// checkFreshness compares an entry's receipt with the workspace that wrote it.
func (c *checker) checkFreshness(entry catalog.Entry) (faults diag.List) {
	if c.workspace == nil || !entry.Of(c.workspace.Name) {
		return nil
	}
	p := c.programs[entry.Name]
	if p == nil && c.workspace.Name != "" && c.workspace.Whole() {
		return diag.List{diag.Place{File: c.Catalog.Path(entry.Name)}.Errorf("the entry is stale: the workspace no longer defines it").
			WithFix("a build of all programs removes it")}
	}
	for _, slot := range catalog.Images() {
		record, ok := entry.Record(c.workspace.Name, slot.File(entry.Name))
		if !ok || !entry.Has(record.Name) || p == nil || p.Manifest == nil {
			continue
		}
		switch at := (diag.Place{File: c.Catalog.Path(entry.Name, record.Name)}); {
		case build.Stale(c.workspace, p, c.Target(slot).Kind, record):
			faults = append(faults, at.Errorf("the image is stale: its sources have changed since it was built").WithFix("build %s again", p.Name))
		case record.Sum != entry.Sum(record.Name):
			faults = append(faults, at.Warnf("the image has been altered since it was published").WithFix("build %s again", p.Name))
		}
	}
	return faults
}
