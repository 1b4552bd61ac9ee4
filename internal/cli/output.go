package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
)

// output says how to report, from the variables and from what the streams are.
func (e *environment) output(line commandLine, root string) report.Config {
	c := report.Config{Stdout: os.Stdout, Stderr: os.Stderr, JSON: e.on("MESH_JSON", line.json), Trace: os.Getenv("MESH_TRACE")}
	capable := func(f *os.File) bool { return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(f.Fd())) }
	if capable(os.Stderr) {
		columns, _, _ := term.GetSize(int(os.Stderr.Fd()))
		c.Columns = cmp.Or(max(columns, 0), 80)
	}
	if os.Getenv("NO_COLOR") == "" {
		c.ColourOut, c.ColourErr = capable(os.Stdout), capable(os.Stderr)
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		repository, _ := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
		c.Annotate = func(file string) string { return inRepository(repository, root, file) }
	}
	return c
}

// inRepository returns the path of a file that a diagnostic names: a source,
// relative to the workspace's root, or else a file of the catalog.
func inRepository(repository, root, file string) string {
	if _, err := os.Lstat(filepath.Join(root, file)); err == nil && !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	abs, _ := filepath.Abs(file)
	if rel, err := filepath.Rel(repository, abs); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return abs
}
