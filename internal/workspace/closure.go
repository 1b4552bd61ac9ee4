package workspace

import (
	"maps"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// A Closure is all that goes into one image.
type Closure struct {
	Packages []*Package // the program's own, then the nearest dependencies first
	Sources  digest.Sum // of their sexc.json, src/ and include/ files
}

// targetNames gives the word for each kind of image in a package's "targets".
var targetNames = map[Kind]string{Executable: "host", Wasm: "wasm32"}

// Closure finds the package of one of a program's images, resolves its
// dependencies, and reads the folders of them all. An error says by which chain
// its package was reached.
func (w *Workspace) Closure(p *Program, kind Kind) (Closure, error) {
	root, err := p.packageOf(kind)
	if err != nil {
		return Closure{}, err
	}
	r := resolver{w: w, kind: root.Kind, done: map[*Package]bool{}}
	r.visit(root)
	if r.faults != nil {
		return Closure{}, r.faults
	}
	c := Closure{Packages: w.reach(root)}
	sums := make([]byte, 0, len(c.Packages)*len(c.Sources))
	for _, p := range c.Packages {
		sums = append(sums, p.content.sum[:]...)
	}
	c.Sources = digest.Of(sums)
	return c, nil
}

// IncludeDirs returns the include path of a package of a resolved Closure.
func (w *Workspace) IncludeDirs(p *Package) (dirs []string) {
	for _, q := range w.reach(p) {
		if q.content.include != "" {
			dirs = append(dirs, q.content.include)
		}
	}
	return dirs
}

// reach returns p and all it depends on, breadth first.
func (w *Workspace) reach(p *Package) []*Package {
	if p.reach == nil {
		p.reach = []*Package{p}
		seen := map[*Package]bool{p: true}
		for i := 0; i < len(p.reach); i++ {
			for _, dep := range p.reach[i].deps {
				if q := w.byName[dep.name][0]; !seen[q] {
					seen[q] = true
					p.reach = append(p.reach, q)
				}
			}
		}
	}
	return p.reach
}

// A resolver checks the graph below one package, depth first.
type resolver struct {
	w      *Workspace
	kind   Kind
	chain  []*Package
	done   map[*Package]bool // false while a package is in the chain
	faults diag.List
}

func (r *resolver) visit(p *Package) {
	r.chain, r.done[p] = append(r.chain, p), false
	defer func() { r.chain, r.done[p] = r.chain[:len(r.chain)-1], true }()

	if same := r.w.byName[p.Name]; len(same) > 1 {
		r.fail(duplicate(same[0], same[1]))
	}
	if p.faults != nil {
		for _, fault := range p.faults {
			r.fail(fault)
		}
		return
	}
	if len(p.targets) > 0 && !slices.Contains(p.targets, targetNames[r.kind]) {
		r.fail(p.at.targets.Errorf("%s has the targets %q, so it cannot go into an image of kind %s", p.Name, p.targets, r.kind).
			WithFix(`drop the dependency on it, or its "targets"`))
	}
	r.faults = append(r.faults, r.w.content(p).faults...)
	for _, dep := range p.deps {
		r.follow(dep)
	}
}

func (r *resolver) follow(dep dependency) {
	named := r.w.byName[dep.name]
	if len(named) == 0 {
		r.fail(dep.at.Errorf("missing dependency: no package of the workspace is named %q%s", dep.name,
			diag.DidYouMean(dep.name, slices.Sorted(maps.Keys(r.w.byName)))).
			WithFix(`correct the name, or add the package's folder to "workspaces" in the root sexc.json`), dep.name)
		return
	}
	q := named[0]
	switch done, seen := r.done[q]; {
	case seen && !done:
		r.fail(dep.at.Errorf("dependency cycle through %s", dep.name).WithFix("move what they share into a library of its own"), dep.name)
	case q.Kind != Library && q.faults == nil:
		r.fail(dep.at.Errorf("%s has the kind %q (%s), and only a library can be a dependency", dep.name, q.Kind, q.at.kind).
			WithFix("move what they share into a library"), dep.name)
	case !seen:
		r.visit(q)
	}
}

// fail adds a fault with the chain that led to it, and on to next if given.
func (r *resolver) fail(fault diag.Diagnostic, next ...string) {
	var names []string
	for _, p := range r.chain {
		names = append(names, p.Name)
	}
	if names = append(names, next...); len(names) > 1 {
		fault.Details = []string{"chain: " + strings.Join(names, " -> ")}
	}
	r.faults = append(r.faults, fault)
}
