package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// content is what a package's src/ and include/ hold.
type content struct {
	sources []string
	include string // empty if there is no such folder
	sum     digest.Sum
	faults  diag.List
}

// Sources returns the C files of a package of a resolved Closure.
func (p *Package) Sources() []string { return p.content.sources }

// content reads a package's folders once. Every file is hashed here, before any
// compiler starts, which is what lets an edit during a compile be noticed.
func (w *Workspace) content(p *Package) *content {
	if p.content != nil {
		return p.content
	}
	c := new(content)
	p.content = c
	files := w.walk(path.Join(p.Dir, "src"), c)
	for _, file := range files {
		if strings.HasSuffix(file, ".c") {
			c.sources = append(c.sources, file)
		}
	}
	if main := path.Join(p.Dir, p.main); p.Kind == Executable && p.main != "" && !slices.Contains(c.sources, main) {
		if w.view.Exists(main) {
			c.sources, files = append(c.sources, main), append(files, main)
		} else {
			c.faults = append(c.faults, p.at.main.Errorf("the entry source %s does not exist", main).WithFix(`correct "main"`))
		}
	}
	if include := path.Join(p.Dir, "include"); w.view.Exists(include) {
		c.include = include
		files = append(files, w.walk(include, c)...)
	}
	var parts []string
	for _, file := range append(files, p.File()) {
		sum, err := w.view.Sum(file)
		if err != nil {
			c.faults = append(c.faults, fileFault(err))
		}
		parts = append(parts, file, string(sum[:]))
	}
	c.sum = digest.OfStrings(parts...)
	return c
}

// walk returns what is under dir but folders and litter, following links.
func (w *Workspace) walk(dir string, c *content) (files []string) {
	entries, err := w.view.List(dir)
	if err != nil && !snapshot.Absent(err) {
		c.faults = append(c.faults, fileFault(err))
	}
	for _, e := range snapshot.WithoutLitter(entries) {
		file := dir + "/" + e.Name
		switch stamp, err := w.follow(file); {
		case snapshot.Absent(err) && !strings.HasSuffix(file, ".c"): // a link to nothing, which nothing needs
		case err != nil:
			c.faults = append(c.faults, fileFault(err))
		case stamp.IsDir():
			files = append(files, w.walk(file, c)...)
		default:
			files = append(files, file)
		}
	}
	return files
}
