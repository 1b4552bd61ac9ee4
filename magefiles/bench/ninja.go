package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// cToolPasses is how the C tool's link optimises: everything, and only then prunes.
const cToolPasses = "--passes=default<O3>,internalize,globaldce"

// writeNinja writes a build.ninja in the Session's root that makes the same
// catalog with our own compile and link commands. It has less to do than we have:
// it checks nothing, syncs nothing, and writes no source.hash.
func writeNinja(ctx context.Context, s *build.Session, cToolRecipe bool) error {
	ws, err := workspace.Scan(s.Host.Sources)
	if err != nil {
		return err
	}
	llvm, err := s.Host.FindLLVM(ctx)
	if err != nil {
		return err
	}
	n := &ninjaFile{llvm: llvm, cToolRecipe: cToolRecipe, compiled: map[string]bool{}}
	n.WriteString("builddir = out\nrule run\n  command = $cmd\nrule cc\n  command = $cmd -MD -MF $out.d -o $out\n  depfile = $out.d\n  deps = gcc\nrule copy\n  command = cp $in $out\n")
	for _, p := range ws.Programs {
		slots, _ := s.Writes(p.Entry)
		for _, slot := range slots {
			r := toolchain.Request{Program: p.Name, Target: s.Target(slot), Workspace: ws}
			if r.Closure, err = ws.Closure(p, r.Target.Kind); err != nil {
				return err
			}
			if err := n.image(ctx, r, published(p.Name, slot.File(p.Name))); err != nil {
				return err
			}
			for _, v := range p.Variants {
				n.copy(published(p.Name, slot.File(p.Name)), published(v.Name, slot.File(v.Name)))
			}
		}
		for _, e := range p.Entries() {
			n.copy(e.File, published(e.Name, catalog.ManifestFile))
		}
	}
	return os.WriteFile(filepath.Join(s.Root, "build.ninja"), []byte(n.String()), 0o666)
}

func published(entry, file string) string { return "out/programs/" + entry + "/" + file }

type ninjaFile struct {
	strings.Builder
	llvm        *toolchain.LLVM
	cToolRecipe bool
	compiled    map[string]bool
}

func (n *ninjaFile) copy(from, to string) { fmt.Fprintf(n, "build %s: copy %s\n", to, from) }

func (n *ninjaFile) image(ctx context.Context, r toolchain.Request, output string) error {
	var objects []string
	for _, pkg := range r.Closure.Packages {
		for _, source := range pkg.Sources() {
			object := fmt.Sprintf("out/%s/%s.o", r.Target, source)
			if objects = append(objects, object); n.compiled[object] {
				continue
			}
			n.compiled[object] = true
			args, err := n.llvm.CompileCommand(ctx, r, pkg, source)
			if err != nil {
				return err
			}
			if i := slices.Index(args, "-disable-llvm-passes"); i >= 0 && n.cToolRecipe {
				args = slices.Delete(args, i-1, i+1) // sexc optimises each source
			}
			fmt.Fprintf(n, "build %s: cc %s\n  cmd = %s\n", object, source, shellWords(args))
		}
	}
	commands, err := n.llvm.LinkCommands(ctx, r, objects, output)
	var lines []string
	for _, args := range commands {
		for i, arg := range args {
			if n.cToolRecipe && strings.HasPrefix(arg, "--passes=") {
				args[i] = cToolPasses
			}
		}
		lines = append(lines, shellWords(args))
	}
	fmt.Fprintf(n, "build %s: run %s\n  cmd = %s\n", output, strings.Join(objects, " "), strings.Join(lines, " && "))
	return err
}

func shellWords(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; strings.ContainsAny(arg, " <>()") {
			words[i] = "'" + arg + "'"
		}
	}
	return strings.Join(words, " ")
}
