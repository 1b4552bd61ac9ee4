// Package cli turns a command line and an environment into a run of one target,
// and its outcome into an exit status. It is the only code that reads the
// environment, and the binary and the Mage targets both come in through Main.
package cli

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
)

// The exit statuses.
const (
	Done     = 0
	Failed   = 1
	BadUsage = 2
)

// version is set by the linker in a release.
var version string

// Main runs the command with the given arguments, and returns its exit status.
// The workspace is defaultRoot unless they or the environment name another.
func Main(ctx context.Context, defaultRoot string, args []string) int {
	line, err := parse(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		report.Print(os.Stdout, help())
		return Done
	case err != nil:
		report.New(report.Config{Stdout: os.Stdout, Stderr: os.Stderr}).Fail(err)
		report.Print(os.Stderr, usage)
		return BadUsage
	case line.version:
		report.Print(os.Stdout, fmt.Sprintf("mesh-build-programs %s\n", currentVersion()))
		return Done
	}

	env := new(environment)
	run := &run{names: line.names, options: env.options(line, defaultRoot)}
	run.output = env.output(line, run.options.Root)
	run.report = report.New(run.output)
	if run.report.Say(run.options.Strictly(env.faults)...); run.report.Failed() {
		return Failed
	}

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, signals...)
	defer stop()
	line.target.run(ctx, run)
	if ctx.Err() != nil && line.target.name != watchTarget {
		run.report.Say(diag.Errorf("interrupted"))
	}
	if run.report.Close(); run.report.Failed() {
		return Failed
	}
	return Done
}

// Options returns what the environment says, for this repository's own chores.
func Options() (build.Options, error) {
	env := new(environment)
	if o := env.options(commandLine{}, "."); !env.faults.HasError() {
		return o, nil
	}
	return build.Options{}, env.faults
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version, "(devel)")
	}
	return cmp.Or(version, "(devel)")
}
