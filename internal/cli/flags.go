package cli

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const usage = "usage: mesh-build-programs [-C DIR] [-target TARGET] [flags] [name...]\n"

// A commandLine is the parsed arguments. A nil switch leaves the environment to decide.
type commandLine struct {
	root                          string
	target                        target
	names                         []string
	jobs                          int
	strict, dryRun, explain, json *bool
	version                       bool
}

func (c *commandLine) flags(targetName *string) *flag.FlagSet {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	toggle := func(name string, value **bool, usage string) {
		set.BoolFunc(name, usage, func(text string) error {
			on, err := strconv.ParseBool(text)
			*value = &on
			return err
		})
	}
	set.StringVar(&c.root, "C", "", "the workspace is `DIR` (MESH_ROOT; default .)")
	set.StringVar(targetName, "target", "programs", "run `TARGET` (default programs)")
	set.Func("j", "run at most `N` processes at once (MESH_JOBS; default the CPUs)", func(text string) (err error) {
		c.jobs, err = parseJobs(text)
		return err
	})
	toggle("strict", &c.strict, "make our warnings errors (MESH_STRICT)")
	toggle("n", &c.dryRun, "say what would run, and change nothing (MESH_DRY_RUN)")
	toggle("explain", &c.explain, "say why each step runs (MESH_EXPLAIN)")
	toggle("json", &c.json, "print JSON lines (MESH_JSON)")
	set.BoolVar(&c.version, "version", false, "print the version")
	return set
}

// parse takes flags before, between and after names, up to a "--".
func parse(args []string) (c commandLine, err error) {
	var targetName string
	var literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for set := c.flags(&targetName); ; args = set.Args()[1:] {
		if err := set.Parse(args); err != nil {
			return c, err
		}
		if set.NArg() == 0 {
			break
		}
		c.names = append(c.names, set.Arg(0))
	}
	c.names = append(c.names, literal...)

	var known []string
	for _, t := range targets {
		if known = append(known, t.name); t.name == targetName {
			c.target = t
			return c, t.accepts(len(c.names))
		}
	}
	return c, diag.Errorf("unknown target %q%s", targetName, diag.DidYouMean(targetName, known)).WithFix("-h lists the targets")
}

func help() string {
	var b strings.Builder
	b.WriteString(usage + "\nBuilds a workspace of C packages into a checked catalog for meshd.\nNames narrow the target to those programs.\n\nFlags:\n")
	new(commandLine).flags(new(string)).VisitAll(func(f *flag.Flag) {
		value, text := flag.UnquoteUsage(f)
		fmt.Fprintf(&b, "  %-18s%s\n", "-"+f.Name+" "+value, text)
	})
	b.WriteString("\nTargets:\n")
	for _, t := range targets {
		fmt.Fprintf(&b, "  %-18s%s\n", t.name+map[arity]string{oneName: " NAME", someNames: " NAME"}[t.arity], t.summary)
	}
	b.WriteString(`
Environment (a switch is on when it is 1):
  MESH_PROGRAMS_OUT   the catalog (default ROOT/out/programs)
  MESH_PTX_ARCH       the GPU to build for (default sm_86)
  MESH_WASM_ONLY, MESH_NATIVE_ONLY, MESH_SKIP_WASM
                      switches that leave images out
  MESH_TOOLCHAIN, MESH_LLVM, SEXC, MESH_PTX_LINK, MESH_CC_LAUNCHER
                      which tools to run
  MESH_NATIVE_TARGETS more triples to build native programs for
  MESH_CACHE_DIR, MESH_CACHE_MAX
                      the build cache and its size (default 2G)
  MESH_REMOTE_CACHE, MESH_REMOTE_CACHE_WRITE, MESH_REMOTE_CACHE_TOKEN
                      a cache server
  MESH_TRACE          a file for a trace of the run

Exit status: 0 done, 1 failed, 2 a bad flag or target.
`)
	return b.String()
}
