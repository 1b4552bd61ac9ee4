package cli

import (
	"context"
	"fmt"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/inspect"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/watch"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A run is what a target is given.
type run struct {
	options build.Options
	names   []string
	output  report.Config
	report  *report.Reporter
}

// An arity is how many names a target takes.
type arity int

const (
	anyNames arity = iota
	noNames
	oneName
	someNames
)

type target struct {
	name    string
	arity   arity
	summary string
	run     func(context.Context, *run)
}

func (t target) accepts(names int) error {
	switch {
	case t.arity == noNames && names > 0:
		return fmt.Errorf("the target %s takes no names", t.name)
	case t.arity == oneName && names != 1:
		return fmt.Errorf("the target %s takes exactly one name", t.name)
	case t.arity == someNames && names == 0:
		return fmt.Errorf("the target %s needs a name", t.name)
	}
	return nil
}

// watchTarget runs until it is stopped, so for it a signal is no failure.
const watchTarget = "watch"

var targets = []target{
	{"programs", anyNames, "build every program and variant", builds(build.Goal{})},
	{"program", someNames, "build one program and its variants", builds(build.Goal{})},
	{"ptx", anyNames, "build every PTX image", builds(build.Goal{Kind: workspace.PTX})},
	{"ptx:one", oneName, "build one PTX image", builds(build.Goal{Kind: workspace.PTX})},
	{"wasm", anyNames, "build every WebAssembly image", builds(build.Goal{Kind: workspace.Wasm})},
	{"wasm:one", oneName, "build one WebAssembly image", builds(build.Goal{Kind: workspace.Wasm})},
	{"native", anyNames, "build every native binary", builds(build.Goal{Kind: workspace.Executable})},
	{"native:one", oneName, "build one native binary", builds(build.Goal{Kind: workspace.Executable})},
	{"variants", anyNames, "build every program that has variants", builds(build.Goal{Variants: true})},
	{"check", anyNames, "check the catalog, or .ptx and .wasm files", reads(inspect.Check)},
	{"check:one", oneName, "check one entry or file", reads(inspect.Check)},
	{"list", anyNames, "show each program, and whether it is up to date", reads(inspect.List)},
	{"doctor", noNames, "show the tools, cache and catalog in use, and what is missing", reads(inspect.Doctor)},
	{"compdb", anyNames, "write compile_commands.json for editors", reads(inspect.CompDB)},
	{watchTarget, anyNames, "build, and build again after each edit", runWatch},
	{"clean", anyNames, "remove the entries that this workspace published", inSession(build.Clean)},
	{"clean:cache", noNames, "empty the build cache", reads(build.CleanCache)},
}

func builds(goal build.Goal) func(context.Context, *run) {
	return func(ctx context.Context, r *run) {
		named := goal
		named.Names = r.names
		build.Run(ctx, r.options, named, r.report)
	}
}

type sessionTarget func(ctx context.Context, s *build.Session, names []string)

func inSession(do sessionTarget) func(context.Context, *run) {
	return func(ctx context.Context, r *run) {
		s := build.Open(r.options, r.report)
		defer s.Close(ctx)
		do(ctx, s, r.names)
	}
}

// reads is inSession for a target that must add nothing to the cache.
func reads(do sessionTarget) func(context.Context, *run) {
	return func(ctx context.Context, r *run) {
		r.options.Cache.ReadOnly = true
		inSession(do)(ctx, r)
	}
}

func runWatch(ctx context.Context, r *run) {
	output := r.output
	r.output.Trace = ""
	r.report = report.New(r.output) // the trace is of each build in turn, not of the waiting
	r.report.Fail(watch.Run(ctx, func() *snapshot.View {
		round := report.New(output)
		defer round.Close()
		return build.RunInFull(ctx, r.options, build.Goal{Names: r.names}, round)
	}, func() { r.report.Status("watching %s for changes; Ctrl-C stops", r.options.Root) }))
}
