package toolchain

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// revision is part of every Task's description. Raise it when a Task's result
// changes in a way that its command lines do not show.
const revision = "1"

// LLVM is the built-in Toolchain: clang, lld, llvm-link, opt and llc.
type LLVM struct {
	profile
	host     *Host
	tools    map[string]string // name to path
	machines map[Target]*machine
	compiles map[compileID]*Task
	scans    sync.Map // path to func() scan
}

// Name implements Toolchain.
func (l *LLVM) Name() string { return "LLVM " + l.Version }

// Clang returns the compiler's path.
func (l *LLVM) Clang() string { return l.tools[clang] }

func (l *LLVM) major() int { return leadingNumber(l.Version) }

// Plan implements Toolchain.
func (l *LLVM) Plan(ctx context.Context, r Request) (*Task, error) {
	m, err := l.machine(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	var objects []*Task
	for _, pkg := range r.Closure.Packages {
		for _, source := range pkg.Sources() {
			objects = append(objects, l.compile(m, r, pkg, source))
		}
	}
	if r.Target.Kind == workspace.Wasm {
		objects = append(objects, l.builtins(m))
	}
	if objects == nil {
		return nil, noSources(r.Closure.Packages[0])
	}
	return l.link(m, r, objects), nil
}

// describe starts a Task's description with what every Task depends on.
func (l *LLVM) describe(t Target, recipe ...string) cache.Description {
	d := cache.Description{cache.Content("the compiler", l.Identity), cache.Recipe(append([]string{revision}, recipe...)...)}
	if t.Kind == workspace.PTX {
		d = append(d, cache.Setting("MESH_PTX_ARCH", t.Arch))
	}
	return d
}

// ask runs a tool for what it says about itself, once for each installation.
func (l *LLVM) ask(ctx context.Context, tool string, args ...string) (string, error) {
	key := cache.Key(digest.OfStrings(slices.Concat([]string{"ask", l.Identity.String(), l.tools[tool]}, args)...))
	if answer := l.host.Cache.Load(key); answer != nil {
		return string(answer), nil
	}
	answer, err := l.host.run(ctx, command{what: "ask " + tool + " about its targets", args: append([]string{l.tools[tool]}, args...)})
	if err == nil {
		l.host.Cache.Save(key, []byte(answer))
	}
	return answer, err
}

// Arches returns the values of MESH_PTX_ARCH that this LLVM knows, oldest first.
func (l *LLVM) Arches(ctx context.Context) ([]string, error) {
	help, err := l.ask(ctx, llc, "-mtriple="+ptxTriple, "-mcpu=help")
	var arches []string
	for line := range strings.Lines(help) {
		if words := strings.Fields(line); strings.Contains(line, "processor") && strings.HasPrefix(words[0], "sm_") {
			arches = append(arches, words[0])
		}
	}
	slices.SortStableFunc(arches, func(a, b string) int { return leadingNumber(a[3:]) - leadingNumber(b[3:]) })
	return slices.Compact(arches), err
}
