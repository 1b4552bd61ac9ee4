package build

import (
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// prunes reports whether this build removes what the workspace no longer defines.
// Workspaces without names cannot tell their entries apart, so they never do.
func (b *builder) prunes() bool { return b.full(b.goal) && b.whole && b.workspace.Name != "" }

// prune deals with the entries that the workspace published and no longer defines.
func (b *builder) prune() {
	if !b.whole || len(b.goal.Names) > 0 {
		return
	}
	names, err := b.Catalog.Names()
	b.Report.Fail(err)
	defined := b.workspace.EntryNames()
	for _, name := range names {
		if defined[name] {
			continue
		}
		if entry := b.Catalog.Entry(name); entry.Of(b.workspace.Name) {
			if b.prunes() {
				if _, err := b.apply("remove", catalog.Removal(entry)); err != nil {
					b.Report.Fail(err)
					continue
				}
			}
			b.say(b.obsolete(b.Catalog.Path(name)))
		}
	}
}

// obsolete returns the note on a file or entry of ours that is no longer defined.
func (b *builder) obsolete(path string) diag.Diagnostic {
	const why = "the workspace no longer defines it"
	switch kept := diag.Notef("%s stays, although %s", path, why); {
	case b.prunes():
		return b.removed(path, why)
	case b.workspace.Name == "":
		return kept.WithFix(`delete it; only a workspace with a "name" in its root sexc.json removes such things`)
	default:
		return kept.WithFix("a build of all programs, with no switch, removes it")
	}
}

func (o Options) removed(path, why string) diag.Diagnostic {
	if o.DryRun {
		return diag.Notef("would remove %s: %s", path, why)
	}
	return diag.Notef("removed %s: %s", path, why)
}
