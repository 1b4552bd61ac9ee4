// Package build decides what must be done, and sees it through. Options and a
// workspace become a graph in which, for each program,
//
//	compile each source -> link each image -> check each image -> publish
//
// The toolchain supplies the compiles and links, the cache stands in for any step
// that has been done before, and the catalog takes a program and its variants once
// all their images have passed. Everything is told to the Reporter as it happens,
// so the functions here return no errors: ask the Reporter whether the run failed.
package build

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/graph"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/sourcehash"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// Run builds a Goal, unless it can show that the last such run still stands.
func Run(ctx context.Context, o Options, goal Goal, r *report.Reporter) {
	if replay(ctx, o, goal, r) {
		return
	}
	RunInFull(ctx, o, goal, r)
}

// RunInFull builds a Goal, and returns the view through which it read the workspace.
func RunInFull(ctx context.Context, o Options, goal Goal, r *report.Reporter) *snapshot.View {
	s := Open(o, r)
	b := s.build(ctx, goal)
	b.remember(ctx)
	s.Close(ctx)
	if ctx.Err() == nil {
		b.transcript.conclude(r)
	}
	return s.Host.Sources
}

// A builder is one build under way.
type builder struct {
	*Session
	goal      Goal
	workspace *workspace.Workspace
	whole     bool // scanning and planning found no error
	hasher    *sourcehash.Hasher
	toolchain func() (toolchain.Toolchain, error) // chosen on first use: some builds need none
	runner    *runner
	jobs      []*job
	planning  sync.Mutex // guards the workspace and the toolchain once steps run

	transcript *transcript
}

func (s *Session) build(ctx context.Context, goal Goal) *builder {
	b := &builder{Session: s, goal: goal, transcript: &transcript{Summary: report.Summary{DryRun: s.DryRun}}}
	endScan := s.Report.Phase("scan")
	ws, unlock, err := s.scanLocked(ctx)
	endScan()
	if err != nil {
		b.fail(ctx, err)
		return b
	}
	defer unlock()
	b.workspace, b.hasher, b.runner = ws, sourcehash.New(s.Host.Sources), newRunner(s, b.transcript)
	b.toolchain = sync.OnceValues(func() (toolchain.Toolchain, error) {
		tc, _, err := s.Host.Choose(ctx)
		return tc, err
	})

	endPlan := s.Report.Phase("plan")
	var steps []*graph.Step
	for _, p := range b.choose() {
		if j := b.plan(ctx, p); j != nil {
			b.jobs, steps = append(b.jobs, j), append(steps, j.step)
		}
	}
	// A fault is told once. These come last, since a plan that met one knows the chain to it.
	for _, fault := range ws.Faults {
		if fault.Severity != diag.Note || len(goal.Names) == 0 {
			b.say(fault)
		}
	}
	b.whole = ws.Whole() && !s.Report.Failed()
	b.transcript.planned = len(b.transcript.Diagnostics)
	endPlan()
	b.runner.run(ctx, s.Jobs, steps...)
	b.runner.saveHistory(b.full(goal))

	for _, j := range b.jobs {
		if j.step.Err() != nil && ctx.Err() == nil {
			b.transcript.Failed = append(b.transcript.Failed, j.Name)
		}
		b.transcript.Results = append(b.transcript.Results, j.results...)
	}
	slices.Sort(b.transcript.Failed)
	slices.SortStableFunc(b.transcript.Results, func(a, b report.Result) int { return strings.Compare(a.Name, b.Name) })
	if ctx.Err() == nil {
		b.prune()
	}
	return b
}

// scanLocked reads the workspace and takes the catalog's lock. The lock is held
// for the whole build, so runs take effect in turn, and an older one never
// publishes over a newer, nor prunes what a newer one added.
func (s *Session) scanLocked(ctx context.Context) (ws *workspace.Workspace, unlock func(), err error) {
	if ws, err = s.scan(); err != nil || s.DryRun {
		return ws, func() {}, err
	}
	waited := false
	unlock, err = s.Catalog.Lock(ctx, func() {
		waited = true
		s.Report.Say(diag.Notef("waiting for another run to release its lock on the catalog %s", s.Out))
	})
	if err == nil && waited {
		s.look()
		if ws, err = s.scan(); err != nil {
			unlock()
		}
	}
	return ws, unlock, err
}

func (s *Session) scan() (*workspace.Workspace, error) {
	ws, err := workspace.Scan(s.Host.Sources)
	if err != nil {
		return nil, err
	}
	return ws, s.guard(ws)
}

// choose returns the programs that the Goal asks for, by name.
func (b *builder) choose() []*workspace.Program {
	named, faults := b.workspace.Select(b.goal.Names)
	b.say(faults...)
	return slices.DeleteFunc(named, func(p *workspace.Program) bool {
		lacks := ""
		if b.goal.Kind != "" && p.Manifest != nil && !p.Has(b.goal.Kind) {
			lacks = b.goal.Kind.Noun() + " image"
		} else if b.goal.Variants && len(p.Variants) == 0 {
			lacks = "variants"
		}
		if lacks != "" && len(b.goal.Names) > 0 {
			b.say(diag.Place{File: p.File}.Errorf("%s has no %s", p.Name, lacks).WithFix("the target list shows what each program has"))
		}
		return lacks != ""
	})
}

// say is Session.Say for what a replay must say again.
func (b *builder) say(list ...diag.Diagnostic) (failed bool) {
	b.transcript.add(func(t *transcript) { t.Diagnostics = append(t.Diagnostics, list...) })
	return b.Say(list...)
}

// fail reports err, unless it is only that the run was interrupted.
func (s *Session) fail(ctx context.Context, err error) {
	if ctx.Err() == nil {
		s.Report.Fail(err)
	}
}
