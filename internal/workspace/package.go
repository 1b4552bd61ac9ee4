package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const packageFile = "sexc.json"

// A Kind is what a package builds into.
type Kind string

// The kinds of package. All but Library are also the kinds of image.
const (
	Library    Kind = "library"
	PTX        Kind = "ptx"
	Wasm       Kind = "wasm"
	Executable Kind = "executable"
)

var kinds = []string{string(Library), string(PTX), string(Wasm), string(Executable)}

// A Package is a folder with a sexc.json.
type Package struct {
	Dir             string
	Name            string
	Kind            Kind
	CFlags, LDFlags []string
	Bin             string // an executable's file name

	main    string
	targets []string
	deps    []dependency // by name, so that the order of keys changes no image
	at      struct{ name, kind, main, targets diag.Place }
	faults  diag.List
	content *content // read on first use
	reach   []*Package
}

type dependency struct {
	name string
	at   diag.Place
}

// File returns the path of the package's sexc.json.
func (p *Package) File() string { return path.Join(p.Dir, packageFile) }

func (w *Workspace) readPackages() {
	// A program's folder holds a package whatever the globs say.
	dirs := w.subfolders(programsDir)
	for _, glob := range w.globs {
		dirs = append(dirs, w.match(".", strings.Split(glob, "/"))...)
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if dir == "." || !w.view.Exists(path.Join(dir, packageFile)) {
			continue
		}
		p := readPackage(dir, readDocument(w.view, path.Join(dir, packageFile)))
		w.Packages = append(w.Packages, p)
		w.byDir[dir] = p
		if p.Name != "" {
			w.byName[p.Name] = append(w.byName[p.Name], p)
		}
		w.Faults = append(w.Faults, p.faults...)
		if same := w.byName[p.Name]; len(same) > 1 {
			w.Faults = append(w.Faults, duplicate(same[0], p))
		}
	}
}

func duplicate(first, second *Package) diag.Diagnostic {
	return second.at.name.Errorf("duplicate package name %q: %s has it too", second.Name, first.at.name).WithFix("rename one of them")
}

func readPackage(dir string, doc *document) *Package {
	o := doc.root()
	p := &Package{
		Dir: dir, Name: o.text("name"), Kind: cmp.Or(Kind(o.text("kind")), Library),
		CFlags: o.list("cflags"), LDFlags: o.list("ldflags"),
		Bin: o.text("bin"), main: o.text("main"), targets: o.list("targets"),
	}
	p.at.name, p.at.kind, p.at.main, p.at.targets = o.place("name"), o.place("kind"), o.place("main"), o.place("targets")
	if _, afterScope, ok := strings.Cut(p.Name, "/"); ok {
		p.Bin = cmp.Or(p.Bin, afterScope)
	}
	p.Bin = cmp.Or(p.Bin, p.Name)
	// Lines are counted on from the last key, or a long list would take quadratic time.
	at, counted := doc.at(0), 0
	for _, m := range o.object("dependencies").members {
		at.Line += strings.Count(string(doc.text[counted:m.offset]), "\n")
		p.deps, counted = append(p.deps, dependency{m.key, at}), m.offset
	}
	slices.SortStableFunc(p.deps, func(a, b dependency) int { return strings.Compare(a.name, b.name) })

	switch p.faults = doc.faults; {
	case p.faults != nil:
	case p.Name == "":
		p.faults = diag.List{p.at.name.Errorf("the package has no name").WithFix(`add "name": "@scope/%s"`, path.Base(dir))}
	case strings.HasPrefix(p.Name, "-"):
		p.faults = diag.List{p.at.name.Errorf("the package name %q would be taken for an option", p.Name).WithFix("drop the leading dash")}
	case !slices.Contains(kinds, string(p.Kind)):
		p.faults = diag.List{p.at.kind.Errorf("unknown kind %q%s", p.Kind, diag.DidYouMean(string(p.Kind), kinds)).
			WithFix("the kinds are %s", strings.Join(kinds, ", "))}
	case p.Kind == Executable && slices.Contains(strings.Split(p.Bin, "/"), ".."):
		p.faults = diag.List{o.place("bin").Errorf("the executable's name %q reaches outside its folder", p.Bin).WithFix(`set "bin" to a file name`)}
	}
	return p
}
