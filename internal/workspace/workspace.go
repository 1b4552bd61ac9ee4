// Package workspace reads what is there: the root's settings, the packages and
// their dependencies, and the programs with their variants. A fault stays with
// the program that it concerns, so that the others can still be built.
package workspace

import (
	"errors"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// A Workspace is a scanned tree of packages. All its paths are relative to its
// root. It is not safe for concurrent use.
type Workspace struct {
	Name            string // may be empty
	CFlags, LDFlags []string
	Packages        []*Package // by folder
	Programs        []*Program // by name
	Faults          diag.List  // those that belong to no one program

	view   *snapshot.View
	globs  []string
	byDir  map[string]*Package
	byName map[string][]*Package
}

// ErrNone is why a folder is no workspace at all.
var ErrNone = errors.New("no programs")

// Scan reads the workspace that view shows. It fails only if nothing can be built.
func Scan(view *snapshot.View) (*Workspace, error) {
	w := &Workspace{view: view, byDir: map[string]*Package{}, byName: map[string][]*Package{}}
	if !view.Exists(programsDir) {
		return nil, noPrograms(view)
	}
	if err := w.readRoot(); err != nil {
		return nil, err
	}
	w.readPackages()
	w.readPrograms()
	if len(w.Programs) == 0 && !w.Faults.HasError() {
		return nil, append(w.Faults, diag.From(noPrograms(view))...)
	}
	return w, nil
}

func noPrograms(view *snapshot.View) error {
	return errors.Join(ErrNone, diag.Errorf("no programs under %s", view.Path(programsDir)).
		WithFix("a program is a folder there with a sexc.json and a program.toml; -C or MESH_ROOT names another workspace"))
}

func (w *Workspace) readRoot() error {
	w.globs = []string{"packages/*", "programs/*"}
	if !w.view.Exists(packageFile) {
		w.CFlags = []string{"-O2"}
		return nil
	}
	doc := readDocument(w.view, packageFile)
	root := doc.root()
	release := root.object("profiles").object("release")
	w.Name = root.text("name")
	w.CFlags = slices.Concat(root.list("cflags"), release.list("cflags"))
	w.LDFlags = release.list("ldflags")
	if globs := root.list("workspaces"); globs != nil {
		w.globs = globs
		doc.faults = append(doc.faults, checkGlobs(globs, root.place("workspaces"))...)
	}
	return doc.err()
}

// Whole reports whether the scan found no error anywhere. Only then is it known
// that what it did not find is really gone.
func (w *Workspace) Whole() bool {
	return !w.Faults.HasError() && !slices.ContainsFunc(w.Programs, func(p *Program) bool { return p.Faults.HasError() })
}

// fileFault turns a failure to read a file into a diagnostic about that file.
func fileFault(err error) diag.Diagnostic {
	if e, ok := errors.AsType[*snapshot.Error](err); ok {
		return diag.Place{File: e.Path}.Errorf("%v", e.Err)
	}
	return diag.From(err)[0]
}

// EntryNames returns the set of all names that the workspace defines in a catalog.
func (w *Workspace) EntryNames() map[string]bool {
	names := map[string]bool{}
	for _, p := range w.Programs {
		for _, e := range p.Entries() {
			names[e.Name] = true
		}
	}
	return names
}
