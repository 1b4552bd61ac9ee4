package toolchain

import (
	"context"
	_ "embed" // for builtins.c
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// Rough costs, for a step that has not been timed yet.
const (
	startCost   = 25 * time.Millisecond // of any LLVM tool
	costPerByte = 8 * time.Microsecond  // of C
)

// A compileID makes each source one Task for each machine, whoever needs it.
type compileID struct {
	machine *machine
	source  string
	debug   bool
}

// A unit is a source with its flags.
type unit struct {
	*machine
	source   string
	flags    []string // the workspace's, then the package's
	includes []string
	debug    bool
}

func newUnit(m *machine, r Request, pkg *workspace.Package, source string) unit {
	return unit{m, source, slices.Concat(r.Workspace.CFlags, pkg.CFlags), r.Workspace.IncludeDirs(pkg), r.Debug}
}

// options returns the compiler's arguments but the files. Every path in them is
// relative to the root, so that keys and objects are the same in every checkout.
func (u unit) options() []string {
	args := slices.Concat(u.driver, u.cflags, u.flags, u.last)
	if u.debug {
		args = append(args, "-gdwarf-4", "-gline-tables-only")
	}
	for _, dir := range u.includes {
		args = append(args, "-I"+operand(dir))
	}
	return args
}

// input returns the arguments that name the source. clang hands its base name on
// as an argument, where "@x.c" would stand for the content of a file x.c.
func (u unit) input() []string {
	if strings.HasPrefix(path.Base(u.source), "@") {
		return []string{"-include", "./" + u.source, "-x", "c", "/dev/null"}
	}
	return []string{operand(u.source)}
}

// CompileCommand returns the command that compiles one source of a Request's
// closure when run in the root, less its outputs.
func (l *LLVM) CompileCommand(ctx context.Context, r Request, pkg *workspace.Package, source string) ([]string, error) {
	m, err := l.machine(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]string{l.Clang()}, newUnit(m, r, pkg, source).options(), []string{"-c", operand(source)}), nil
}

func (l *LLVM) compile(m *machine, r Request, pkg *workspace.Package, source string) *Task {
	id := compileID{m, source, r.Debug}
	if t := l.compiles[id]; t != nil {
		return t
	}
	u := newUnit(m, r, pkg, source)
	// The scan has read the source already, and refused it if it could not.
	sum, _ := l.host.Sources.Sum(source)
	stamp, _ := l.host.Sources.Stat(source)
	t := &Task{
		Name:  stepName("compile", r, source),
		Label: "the object of " + source,
		Cost:  startCost + time.Duration(stamp.Size)*costPerByte,
		Description: append(l.describe(m.Target, u.options()...),
			cache.Content(source, sum),
			cache.Setting("cflags", strings.Join(u.flags, " ")),
			cache.Content("the include path", digest.OfStrings(u.includes...))),
		Output: "object.o",
		Run:    func(ctx context.Context, job Job) (Outcome, error) { return l.runCompile(ctx, u, job) },
	}
	if slices.ContainsFunc(u.flags, func(flag string) bool { return strings.HasSuffix(flag, "=native") }) {
		name, _ := os.Hostname() // -march=native means something else on the next machine
		t.Description = append(t.Description, cache.Setting("the machine", name))
	}
	l.compiles[id] = t
	return t
}

func stepName(verb string, r Request, subject string) string {
	if r.Debug {
		subject += " with line tables"
	}
	return verb + " " + r.Target.String() + " " + subject
}

func (l *LLVM) runCompile(ctx context.Context, u unit, job Job) (Outcome, error) {
	options, err := fitted(job.Dir, u.options())
	if err != nil {
		return Outcome{}, err
	}
	depfile := path.Join(job.Dir, "object.d")
	c := command{
		what: "compile " + u.source + " for " + u.String(),
		args: slices.Concat([]string{l.Clang()}, options, []string{"-MD", "-MF", depfile, "-MT", "object", "-o", job.Output, "-c"}, u.input()),
		dir:  l.host.Sources.Root(), temp: job.Dir,
	}
	if c, err = l.launched(c); err != nil {
		return Outcome{}, err
	}
	log, err := l.host.run(ctx, c)
	if err != nil {
		return Outcome{}, err
	}
	footprint, err := l.compileFootprint(ctx, u, depfile, job)
	return Outcome{log, footprint}, err
}

//go:embed builtins/builtins.c
var builtinsSource []byte

// builtins returns the Task for the functions that clang calls on wasm without being asked.
func (l *LLVM) builtins(m *machine) *Task {
	id := compileID{machine: m}
	if t := l.compiles[id]; t != nil {
		return t
	}
	args := slices.Concat(m.driver, m.cflags, []string{"-O2", "-c", "builtins.c", "-o", "object.o"})
	l.compiles[id] = &Task{
		Name: "compile wasm built-ins", Label: "the built-ins", Cost: startCost, Output: "object.o",
		Description: l.describe(m.Target, append(args, string(builtinsSource))...),
		Run: func(ctx context.Context, job Job) (Outcome, error) {
			if err := os.WriteFile(path.Join(job.Dir, "builtins.c"), builtinsSource, 0o600); err != nil {
				return Outcome{}, err
			}
			log, err := l.host.run(ctx, command{what: "compile the wasm built-ins", args: append([]string{l.Clang()}, args...), dir: job.Dir, temp: job.Dir})
			return Outcome{Log: log}, err
		},
	}
	return l.compiles[id]
}
