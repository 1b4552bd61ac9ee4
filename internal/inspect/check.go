// Package inspect holds the targets that build nothing: check, list, doctor and
// compdb. Like a build, each tells what it finds to its Session's Reporter.
package inspect

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/verify"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A checker is one run of the check target.
type checker struct {
	*build.Session
	workspace *workspace.Workspace          // nil if there is none
	programs  map[string]*workspace.Program // by the name of each entry
	expected  map[string]bool               // the entries that a build would write

	checked   int
	refused   []string
	assembled int
	passed    map[digest.Sum]bool // by ptxas
	skipped   []string            // why ptxas left images out
}

// Check judges the catalog's entries: all, or those named. A name may also be
// the path of a .ptx or .wasm file.
func Check(ctx context.Context, s *build.Session, names []string) {
	c := &checker{Session: s, programs: map[string]*workspace.Program{}, expected: map[string]bool{}, passed: map[digest.Sum]bool{}}
	var entries []string
	for _, name := range names {
		if strings.HasSuffix(name, ".ptx") || strings.HasSuffix(name, ".wasm") {
			c.checkFile(ctx, name)
		} else {
			entries = append(entries, name)
		}
	}
	if len(names) == 0 || entries != nil {
		c.checkEntries(ctx, entries)
	}
	if ctx.Err() != nil {
		return
	}
	if c.assembled > 0 {
		s.Say(diag.Notef("ptxas assembled %s", report.Count(c.assembled, "PTX image")))
	}
	for _, why := range c.skipped {
		s.Say(diag.Notef("PTX was checked but %s", why))
	}
	s.Report.SummarizeCheck(c.checked, c.refused)
}

func (c *checker) checkFile(ctx context.Context, file string) {
	verdict := report.Checked{Name: file, Path: file}
	image, err := snapshot.ReadFile(file, cache.MaxResult)
	faults := diag.From(err)
	if err == nil {
		faults = c.checkImage(ctx, catalog.Image(filepath.Ext(file)[1:]), file, image, verify.Judge{}, &verdict)
	}
	c.conclude(ctx, verdict, faults)
}

// checkImage also has ptxas assemble a PTX image that we find no fault in.
func (c *checker) checkImage(ctx context.Context, kind catalog.Image, file string, image []byte, judge verify.Judge, verdict *report.Checked) diag.List {
	if faults := verify.Image(ctx, kind, file, image, c.Arch, judge); faults != nil || kind != catalog.PTX {
		return verify.Tell(faults, verify.Sources{})
	}
	var err error
	if sum := digest.Of(image); !c.passed[sum] { // a variant's image is its parent's
		err = c.Host.Assemble(ctx, file, c.Arch)
		c.passed[sum] = err == nil
	}
	switch {
	case errors.Is(err, toolchain.ErrNotAssembled):
		c.skipped = append(c.skipped, err.Error())
	case err != nil:
		return diag.From(err)
	default:
		verdict.Assembled = true
	}
	return nil
}

func (c *checker) conclude(ctx context.Context, verdict report.Checked, faults diag.List) {
	if ctx.Err() != nil {
		return
	}
	if c.checked++; verdict.Assembled {
		c.assembled++
	}
	if verdict.OK = !c.Say(faults...); !verdict.OK {
		c.refused = append(c.refused, verdict.Name)
	}
	c.Report.Checked(verdict)
}

func (c *checker) checkEntries(ctx context.Context, names []string) {
	c.readWorkspace()
	present, err := c.Catalog.Names()
	if err != nil {
		c.Report.Fail(err)
		return
	}
	present = slices.DeleteFunc(present, func(name string) bool { return !c.Catalog.View.Exists(name + "/" + catalog.ManifestFile) })
	known := slices.Concat(present, slices.Collect(maps.Keys(c.expected)))
	slices.Sort(known)
	if known = slices.Compact(known); names == nil && known == nil && c.workspace == nil {
		c.Say(diag.Errorf("the catalog %s has no entries to check", c.Out).WithFix("build it first, or name it in MESH_PROGRAMS_OUT"))
	} else if names == nil {
		names = known
	}
	for _, name := range names {
		verdict := report.Checked{Name: name, Path: c.Catalog.Path(name)}
		switch {
		case slices.Contains(present, name):
			faults := c.checkSteadily(ctx, name, &verdict)
			c.conclude(ctx, verdict, faults)
		case c.programs[name] != nil:
			c.conclude(ctx, verdict, diag.List{diag.Place{File: verdict.Path}.Errorf("the entry is missing, although the workspace defines it").WithFix("build %s", name)})
		default:
			c.Say(diag.Errorf("the catalog %s has no entry named %q%s", c.Out, name, diag.DidYouMean(name, known)))
		}
	}
}

// checkSteadily takes no lock, so a build may replace the entry between two reads
// of its files. Faults count only if it stayed as it was.
func (c *checker) checkSteadily(ctx context.Context, name string, verdict *report.Checked) (faults diag.List) {
	for range 5 {
		now := catalog.Catalog{View: snapshot.New(c.Out, nil)}
		entry := now.Entry(name)
		if faults = append(c.checkEntry(ctx, entry, verdict), c.checkFreshness(entry)...); faults == nil || !now.View.Changed() {
			break
		}
	}
	return faults
}

// readWorkspace reports what stops a build, but not the warnings on manifests:
// it is the catalog's copies that are checked.
func (c *checker) readWorkspace() {
	ws, err := workspace.Scan(c.Host.Sources)
	if err != nil {
		if !errors.Is(err, workspace.ErrNone) {
			c.Report.Fail(err)
		}
		return
	}
	c.workspace = ws
	sayErrors(c.Session, ws, ws.Programs)
	for _, p := range ws.Programs {
		for _, e := range p.Entries() {
			if c.programs[e.Name] = p; p.Manifest != nil {
				if _, written := c.Writes(p.Entry); written {
					c.expected[e.Name] = true
				}
			}
		}
	}
}
