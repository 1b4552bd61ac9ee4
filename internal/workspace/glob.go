package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

func checkGlobs(globs []string, at diag.Place) (faults diag.List) {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil || path.IsAbs(glob) {
			faults = append(faults, at.Errorf("%q in workspaces is not a pattern relative to the root", glob).
				WithFix(`write it like "packages/*"`))
		}
	}
	return faults
}

// match returns the folders under dir that match the elements of a glob. The
// element "**" matches any depth.
func (w *Workspace) match(dir string, elements []string) (dirs []string) {
	if len(elements) == 0 {
		return []string{dir}
	}
	pattern, rest := elements[0], elements[1:]
	if !strings.ContainsAny(pattern, `*?[\`) {
		return w.match(path.Join(dir, pattern), rest)
	}
	if pattern == "**" {
		dirs, pattern, rest = w.match(dir, rest), "*", elements
	}
	for _, sub := range w.subfolders(dir) {
		if ok, _ := path.Match(pattern, path.Base(sub)); ok {
			dirs = append(dirs, w.match(sub, rest)...)
		}
	}
	return dirs
}

// subfolders returns the folders in dir, and links to folders, without litter.
func (w *Workspace) subfolders(dir string) (dirs []string) {
	entries, err := w.view.List(dir)
	if err != nil && !snapshot.Absent(err) {
		w.addFault(fileFault(err))
	}
	for _, e := range snapshot.WithoutLitter(entries) {
		sub := path.Join(dir, e.Name)
		if e.Type.IsDir() {
			dirs = append(dirs, sub)
		} else if stamp, err := w.follow(sub); err != nil && !snapshot.Absent(err) {
			w.addFault(fileFault(err))
		} else if stamp.IsDir() {
			dirs = append(dirs, sub)
		}
	}
	return dirs
}

// follow stats what may be a link, and refuses one that leads to a folder above itself.
func (w *Workspace) follow(link string) (snapshot.Stamp, error) {
	stamp, err := w.view.Stat(link)
	for above := link; stamp.IsDir() && above != "." && path.Base(above) != ".."; {
		above = path.Dir(above)
		if other, _ := w.view.Stat(above); other.Inode == stamp.Inode && other.Ctime == stamp.Ctime {
			return stamp, diag.Place{File: link}.Errorf("is a loop of symbolic links: it leads back to %s", above).WithFix("remove the link")
		}
	}
	return stamp, err
}

// addFault adds a fault once: programs/ is read both for packages and for programs.
func (w *Workspace) addFault(d diag.Diagnostic) {
	if !slices.ContainsFunc(w.Faults, func(e diag.Diagnostic) bool { return e.Place == d.Place && e.Message == d.Message }) {
		w.Faults = append(w.Faults, d)
	}
}
