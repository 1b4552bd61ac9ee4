package build

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// guard refuses a catalog that would overwrite sources, or be taken for them:
// one that is the root or a folder of packages, one inside a package, and one
// with an entry in the place of a folder that holds a package.
func (s *Session) guard(ws *workspace.Workspace) error {
	root, out := resolve(s.Root), resolve(s.Out)
	refuse := func(how, dir string) error {
		return diag.Errorf("the catalog %s would overwrite the workspace's own sources: %s %s", s.Out, how, s.Host.Sources.Path(dir)).
			WithFix("set MESH_PROGRAMS_OUT to a folder of its own, such as out/programs")
	}
	if out == root {
		return refuse("it is", "")
	}
	entries, parents := ws.EntryNames(), map[string]string{}
	for _, pkg := range ws.Packages {
		parent := path.Dir(pkg.Dir)
		if parents[parent] == "" {
			parents[parent] = resolve(s.Host.Sources.Path(parent))
		}
		dir := filepath.Join(parents[parent], path.Base(pkg.Dir))
		if info, err := os.Lstat(dir); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			dir = resolve(dir)
		}
		below, isBelow := strings.CutPrefix(dir, strings.TrimSuffix(out, "/")+"/")
		entry, _, _ := strings.Cut(below, "/")
		switch {
		case out == parents[parent]:
			return refuse("it is", parent)
		case strings.HasPrefix(out+"/", dir+"/"):
			return refuse("it is within", pkg.Dir)
		case isBelow && entries[entry]:
			return refuse("its entry "+entry+" would hold", pkg.Dir)
		}
	}
	return nil
}

// resolve returns an absolute path with no links in the part of it that exists.
func resolve(file string) string {
	if !filepath.IsAbs(file) {
		here, _ := os.Getwd()
		file = here + "/" + file
	}
	if resolved, err := filepath.EvalSymlinks(file); err == nil {
		return resolved
	}
	dir, name := filepath.Split(strings.TrimRight(file, "/"))
	return filepath.Join(resolve(dir), name)
}
