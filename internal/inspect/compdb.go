package inspect

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

// A compileCommand is an entry of clang's JSON compilation database.
type compileCommand struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
}

// CompDB writes compile_commands.json at the workspace's root. A source has a
// command for each target that it is built for; editors take the first, which is
// for the GPU if there is one, then wasm, then this machine.
func CompDB(ctx context.Context, s *build.Session, names []string) {
	ws, programs := selectPrograms(s, names)
	if ws == nil {
		return
	}
	llvm, err := s.Host.FindLLVM(ctx)
	if err != nil {
		s.Report.Fail(err)
		return
	}
	root, _ := filepath.Abs(s.Root)
	commands := []compileCommand{}
	for _, slot := range []catalog.Image{catalog.PTX, catalog.Wasm, catalog.Image(triple.Host())} {
		r, listed := toolchain.Request{Target: s.Target(slot), Workspace: ws}, map[string]bool{}
		for _, p := range programs {
			if !p.Has(r.Target.Kind) {
				continue
			}
			r.Closure, err = ws.Closure(p, r.Target.Kind)
			s.Report.Fail(err)
			for _, pkg := range r.Closure.Packages {
				for _, source := range pkg.Sources() {
					if listed[source] {
						continue
					}
					listed[source] = true
					if args, err := llvm.CompileCommand(ctx, r, pkg, source); err != nil {
						s.Report.Fail(err)
					} else {
						commands = append(commands, compileCommand{root, filepath.Join(root, source), args})
					}
				}
			}
		}
	}
	slices.SortStableFunc(commands, func(a, b compileCommand) int { return strings.Compare(a.File, b.File) })
	file := s.Host.Sources.Path("compile_commands.json")
	if s.DryRun {
		s.Report.Would(report.Step{Name: "write " + file})
		return
	}
	data, _ := json.MarshalIndent(commands, "", "  ") // this type always marshals
	if err := atomicfile.Write(file, append(data, '\n')); err != nil {
		s.Report.Fail(err)
		return
	}
	s.Report.Status("%s: %s", file, report.Count(len(commands), "command"))
}
