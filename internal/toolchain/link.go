package toolchain

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// The symbols that meshd looks up in a PTX image.
var ptxExports = []string{"mesh_main", "MESH_RT_ABI"}

// A stage is one command of a link. The first of a link reads the objects, each
// later one reads what the last wrote, and "-o FILE" ends each.
type stage struct {
	tool string
	args []string
}

// stages returns the commands that link an image.
func (m *machine) stages(debug bool, ldflags []string) []stage {
	strip := []string{"--strip-debug"}
	if debug {
		strip = nil
	}
	switch {
	case m.Kind == workspace.PTX:
		const flush = "--denormal-fp-math-f32=preserve-sign"
		return []stage{
			{llvmLink, nil},
			{opt, append(strip, flush, "--passes="+m.passes, "--internalize-public-api-list="+strings.Join(ptxExports, ","))},
			{llc, []string{flush, "--fp-contract=off", "--mcpu=" + m.Arch, "--mattr=" + m.ptxVersion}},
		}
	case m.Kind == workspace.Wasm:
		// With the stack first, an overflow traps rather than overwrite the data. The
		// linker only warns of a call with the wrong signature, which would trap too.
		return []stage{{wasmLD, append(strip, "--no-entry", "--gc-sections", "--stack-first", "--fatal-warnings")}}
	case triple.OS(m.Triple) == triple.Darwin:
		return []stage{{clang, slices.Concat(m.driver, []string{"-Qunused-arguments", "-Wl,-dead_strip", "-Wl,-S"}, ldflags)}}
	default:
		return []stage{{clang, slices.Concat(m.driver, []string{"-Qunused-arguments", "-fuse-ld=lld", "-Wl,--gc-sections"}, ldflags)}}
	}
}

func ldflagsOf(r Request) (flags []string) {
	if r.Target.Kind == workspace.Executable {
		flags = slices.Clone(r.Workspace.LDFlags)
		for _, pkg := range r.Closure.Packages {
			flags = append(flags, pkg.LDFlags...)
		}
	}
	return flags
}

// LinkCommands returns the commands that link objects into a Request's image at output.
func (l *LLVM) LinkCommands(ctx context.Context, r Request, objects []string, output string) ([][]string, error) {
	m, err := l.machine(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	return l.commands(m, m.stages(r.Debug, ldflagsOf(r)), objects, output), nil
}

func (l *LLVM) commands(m *machine, stages []stage, inputs []string, output string) (commands [][]string) {
	for i, s := range stages {
		written := output
		if i < len(stages)-1 {
			written += "." + s.tool + ".bc"
		}
		args := slices.Concat([]string{l.tools[s.tool]}, inputs, s.args, []string{"-o", written})
		if m.linksELF() {
			args = append(args, "--ld-path="+l.tools[lld], "-Xlinker", "--dependency-file="+output+".d")
		}
		commands, inputs = append(commands, args), []string{written}
	}
	return commands
}

func (m *machine) linksELF() bool {
	return m.Kind == workspace.Executable && triple.OS(m.Triple) != triple.Darwin
}

func noSources(pkg *workspace.Package) error {
	return diag.Place{File: pkg.File()}.Errorf("%s and its dependencies have no C sources", pkg.Name).WithFix("put them under %s/src", pkg.Dir)
}

func (l *LLVM) link(m *machine, r Request, objects []*Task) *Task {
	ldflags, own := ldflagsOf(r), len(r.Closure.Packages[0].Sources())
	stages := m.stages(r.Debug, ldflags)
	recipe := []string{strconv.Itoa(own)}
	for _, s := range stages {
		recipe = append(append(recipe, s.tool), s.args...)
	}
	t := &Task{
		Name:        stepName("link", r, r.Program),
		Cost:        time.Duration(len(stages)) * (startCost + time.Duration(len(objects))*time.Millisecond),
		Inputs:      objects,
		Description: append(l.describe(m.Target, recipe...), cache.Setting("ldflags", strings.Join(ldflags, " "))),
		Output:      "image", // linkers put this name in the image
	}
	if m.Kind == workspace.Executable && !m.linksELF() {
		t.Description = nil // Apple's linker does not tell us what it read
	}
	what := "link " + r.Program + " for " + m.String()
	t.Run = func(ctx context.Context, job Job) (outcome Outcome, err error) {
		objects := job.Inputs
		if m.Kind == workspace.PTX {
			objects = neededBitcode(objects, own)
		}
		if outcome.Log, err = l.runStages(ctx, what, m, stages, objects, job); duplicateSymbol(err) {
			outcome.Log, err = l.runStages(ctx, what, m, stages, l.neededByNM(ctx, m, job, own), job)
		}
		if err == nil && m.linksELF() {
			outcome.Footprint, err = l.linkFootprint(job.Output+".d", ldflags, path.Dir(job.Dir))
		}
		return inUsersTerms(t, job, outcome, err)
	}
	return t
}

func (l *LLVM) runStages(ctx context.Context, what string, m *machine, stages []stage, objects []string, job Job) (log string, err error) {
	for _, whole := range l.commands(m, stages, objects, job.Output) {
		args, err := fitted(job.Dir, whole[1:])
		if err != nil {
			return "", err
		}
		out, err := l.host.run(ctx, command{what: what, args: append(whole[:1:1], args...), dir: l.host.Sources.Root(), temp: job.Dir})
		if err != nil {
			return "", err
		}
		log += out
	}
	return log, nil
}

// inUsersTerms replaces the scratch files in a linker's messages with the sources they came from.
func inUsersTerms(t *Task, job Job, outcome Outcome, err error) (Outcome, error) {
	fault, failed := errors.AsType[diag.Diagnostic](err)
	if !failed && outcome.Log == "" {
		return outcome, err
	}
	var pairs []string
	for i, input := range t.Inputs {
		pairs = append(pairs, job.Inputs[i], strings.TrimPrefix(input.Label, "the object of "))
	}
	rename := strings.NewReplacer(append(pairs, job.Dir+"/", "")...)
	if outcome.Log = rename.Replace(outcome.Log); failed {
		if fault.Output = rename.Replace(fault.Output); strings.Contains(fault.Output, "undefined symbol") {
			fault.Fix = "define it, or depend on the package that does; a native program may also need a library in its ldflags"
		}
		return outcome, fault
	}
	return outcome, err
}
