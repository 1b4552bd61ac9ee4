package workspace

import (
	"strings"
	"unicode"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// checkNames makes sure that each entry's name is its manifest's, is one folder
// of the catalog, and is its alone, even on a file system that ignores case.
func (w *Workspace) checkNames() {
	type owner struct {
		program *Program
		at      diag.Place
	}
	taken := map[string]owner{}
	for _, p := range w.Programs {
		for _, e := range p.Entries() {
			at := diag.Place{File: e.File}
			if e.Manifest != nil {
				if at.Line = e.Manifest.NameLine; e.Manifest.Name != e.Name {
					p.Faults = append(p.Faults, e.wrongName())
				}
			}
			if e.Name == "" || strings.HasPrefix(e.Name, ".") || strings.ContainsFunc(e.Name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
				p.Faults = append(p.Faults, at.Errorf("%q is not a plain file name, so it cannot name an entry", e.Name).WithFix("rename it"))
			}
			if first, ok := taken[strings.ToLower(e.Name)]; ok {
				clash := at.Errorf("two entries are named %q: this one and %s", e.Name, first.at).WithFix("rename one of them")
				p.Faults = append(p.Faults, clash)
				first.program.Faults = append(first.program.Faults, clash)
			}
			taken[strings.ToLower(e.Name)] = owner{p, at}
		}
	}
}

func (e Entry) wrongName() diag.Diagnostic {
	return diag.Place{File: e.File, Line: e.Manifest.NameLine}.Errorf("name must be %q, not %q", e.Name, e.Manifest.Name).
		WithFix("a program has its folder's name, less any -wasm, and a variant has its file's")
}
