package workspace

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/manifest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

const (
	programsDir  = "programs"
	manifestFile = "program.toml"
	wasmSuffix   = "-wasm"
)

// An Entry is a name in the catalog: a program, or a variant of one.
type Entry struct {
	Name     string
	File     string             // of its manifest
	Manifest *manifest.Manifest // nil only if its program's Faults hold an error
}

// A Program is a manifest, the packages of its images, and its variants.
type Program struct {
	Entry
	Variants []Entry
	Faults   diag.List

	own, wasm *Package // of programs/N and programs/N-wasm; either may be nil
}

// Entries returns the program's own entry, then its variants.
func (p *Program) Entries() []Entry { return append([]Entry{p.Entry}, p.Variants...) }

// Dir returns the folder of the program's manifest.
func (p *Program) Dir() string { return path.Dir(p.File) }

// Has reports whether the manifest's backends call for an image of that kind.
func (e Entry) Has(kind Kind) bool {
	m := e.Manifest
	return m != nil && (kind == PTX && m.GPU() || kind == Wasm && m.Has(manifest.Wasm) || kind == Executable && m.Has(manifest.Native))
}

// ImageKinds are the kinds of image, in the order in which they are reported.
var ImageKinds = []Kind{Wasm, PTX, Executable}

// packageOf returns the package from which an image of that kind is built.
func (p *Program) packageOf(kind Kind) (*Package, error) {
	pkg, dir := p.own, path.Join(programsDir, p.Name)
	if kind == Wasm && (p.wasm != nil || pkg == nil || pkg.Kind != Wasm) {
		pkg, dir = p.wasm, dir+wasmSuffix
	}
	listed := diag.Place{File: p.File, Line: p.Manifest.BackendsLine}
	switch {
	case pkg == nil:
		return nil, listed.Errorf("the backends of %s need a package of kind %q, and there is none", p.Name, kind).
			WithFix(`add %s/%s with "kind": %q, or drop the backend`, dir, packageFile, kind)
	case pkg.faults != nil:
		return nil, pkg.faults
	case pkg.Kind != kind:
		return nil, pkg.at.kind.Errorf("%s has the kind %q, but the backends of %s need %q", pkg.Name, pkg.Kind, listed, kind).
			WithFix("change the kind, or the backends")
	}
	return pkg, nil
}

// Select returns, by name, the programs that have an entry of one of the names,
// or all programs if there are no names. Each unknown name is a fault.
func (w *Workspace) Select(names []string) (programs []*Program, faults diag.List) {
	var known []string
	for _, p := range w.Programs {
		from := len(known)
		for _, e := range p.Entries() {
			known = append(known, e.Name)
		}
		if len(names) == 0 || slices.ContainsFunc(known[from:], func(name string) bool { return slices.Contains(names, name) }) {
			programs = append(programs, p)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			faults = append(faults, diag.Errorf("no program or variant is named %q%s", name, diag.DidYouMean(name, known)).
				WithFix("the target list shows them all; a program needs both %s and %s", manifestFile, packageFile))
		}
	}
	return programs, faults
}

func (w *Workspace) readPrograms() {
	byName := map[string]*Program{}
	// The folders are in byte order, so N is read before N-wasm.
	for _, dir := range w.subfolders(programsDir) {
		folder, pkg := path.Base(dir), w.byDir[dir]
		parent, isWasm := strings.CutSuffix(folder, wasmSuffix)
		file := path.Join(dir, manifestFile)
		hasManifest := w.view.Exists(file)
		if pkg == nil {
			if hasManifest {
				w.addFault(diag.Place{File: file}.Notef("skipped: there is no %s beside it", packageFile))
			}
			continue
		}
		var p *Program
		if hasManifest {
			p = new(Program)
			p.Entry = p.read(w.view, folder, file)
		}
		switch {
		case p != nil && (!isWasm || p.Manifest != nil && p.Manifest.Name == folder):
			p.own, byName[folder] = pkg, p
		case isWasm && byName[parent] != nil:
			byName[parent].wasm = pkg
			if p != nil && p.Manifest != nil && p.Manifest.Name != parent {
				p.Name = parent
				w.addFault(p.wrongName())
			}
		case p != nil:
			p.Name, p.wasm, p.own, byName[parent] = parent, pkg, w.byDir[path.Join(programsDir, parent)], p
		case isWasm:
			w.addFault(diag.Place{File: dir}.Notef("skipped: neither it nor %s has a %s", path.Join(programsDir, parent), manifestFile))
		case pkg.Kind != Library && !w.view.Exists(path.Join(dir+wasmSuffix, manifestFile)):
			w.addFault(diag.Place{File: dir}.Notef("skipped: it has no %s", manifestFile))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		p := byName[name]
		p.readVariants(w.view)
		w.Programs = append(w.Programs, p)
	}
	w.checkNames()
}

func (p *Program) read(view *snapshot.View, name, file string) Entry {
	e := Entry{Name: name, File: file}
	text, err := view.Read(file, manifest.MaxSize)
	if err != nil {
		p.Faults = append(p.Faults, fileFault(err))
		return e
	}
	var faults diag.List
	e.Manifest, faults = manifest.Parse(file, text)
	p.Faults = append(p.Faults, faults...)
	return e
}

func (p *Program) readVariants(view *snapshot.View) {
	dir := path.Join(p.Dir(), "variants")
	entries, err := view.List(dir)
	if err != nil && !snapshot.Absent(err) {
		p.Faults = append(p.Faults, fileFault(err))
	}
	for _, file := range entries {
		// Emacs and macOS leave these. Any other hidden manifest is refused for its name.
		name, ok := strings.CutSuffix(file.Name, ".toml")
		if !ok || strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._") {
			continue
		}
		v := p.read(view, name, path.Join(dir, file.Name))
		p.Variants = append(p.Variants, v)
		for _, kind := range ImageKinds {
			if v.Has(kind) && p.Manifest != nil && !p.Has(kind) {
				p.Faults = append(p.Faults, diag.Place{File: v.File, Line: v.Manifest.BackendsLine}.
					Warnf("the variant %s has the backends %q, but its parent %s has no %s image", v.Name, v.Manifest.Backends, p.Name, kind.Noun()).
					WithFix("drop the backend here, or add it to %s", p.File))
			}
		}
	}
	slices.SortFunc(p.Variants, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
}

// Noun returns what users call an image of this kind.
func (k Kind) Noun() string {
	if k == Executable {
		return "native"
	}
	return string(k)
}
