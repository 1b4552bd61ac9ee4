package build

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/graph"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
)

// A runner makes a step of each Task: look in the cache, or else run it and keep
// the result.
type runner struct {
	*Session
	transcript *transcript
	history    history
	nodes      map[*toolchain.Task]*node
}

// A node is a Task in the graph.
type node struct {
	graph.Step
	task   *toolchain.Task
	inputs []*node

	result  *artifact // nil if a dry run left it unmade
	outcome pastStep
}

func newRunner(s *Session, t *transcript) *runner {
	return &runner{Session: s, transcript: t, history: loadHistory(s), nodes: map[*toolchain.Task]*node{}}
}

func (r *runner) node(task *toolchain.Task) *node {
	if n := r.nodes[task]; n != nil {
		return n
	}
	n := &node{task: task, outcome: r.history[task.Name]}
	r.nodes[task] = n
	n.Step = graph.Step{
		Name: task.Name, Cost: cmp.Or(n.outcome.Took, task.Cost), Prompt: task.Output == "",
		Try: func(ctx context.Context) (bool, error) { return r.reuse(ctx, n) },
		Run: func(ctx context.Context, slot int) error { return r.perform(ctx, n, slot) },
	}
	for _, input := range task.Inputs {
		dep := r.node(input)
		n.inputs, n.Deps = append(n.inputs, dep), append(n.Deps, &dep.Step)
	}
	return n
}

func (r *runner) run(ctx context.Context, jobs int, goals ...*graph.Step) {
	r.Report.Expect(len(r.nodes))
	graph.Run(ctx, jobs, goals...)
}

// reuse reports whether n needs no running: it is cached, or this is a dry run.
func (r *runner) reuse(ctx context.Context, n *node) (done bool, err error) {
	if w, ok := r.work(n); ok {
		if found, key, ok := r.Host.Cache.Find(ctx, w); ok {
			n.outcome.Key = digest.Sum(key)
			r.Report.Reuse()
			r.transcript.add(func(t *transcript) { t.Reused++ })
			r.log(n, found.Log)
			n.result, err = r.hold(found, n.task.Output)
			r.fail(ctx, err)
			return true, err
		}
	}
	if r.DryRun {
		r.Report.Would(r.step(ctx, n))
		r.transcript.add(func(t *transcript) { t.Built++ })
	}
	return r.DryRun, nil
}

// work describes n to the cache, if it can be. Its inputs count by their content,
// so an edit that changes no object goes no further.
func (r *runner) work(n *node) (w cache.Work, ok bool) {
	w = cache.Work{Description: slices.Clone(n.task.Description), View: r.Host.Sources, Shared: !n.task.Local}
	for _, input := range n.inputs {
		if input.result == nil {
			return w, false
		}
		w.Description = append(w.Description, cache.Content(cmp.Or(input.task.Label, "the image"), input.result.sum))
	}
	return w, n.task.Description != nil
}

func (r *runner) perform(ctx context.Context, n *node, slot int) error {
	finish := r.Report.Start(r.step(ctx, n), slot)
	err := r.execute(ctx, n)
	finish(err)
	r.fail(ctx, err)
	return err
}

func (r *runner) execute(ctx context.Context, n *node) error {
	job, err := r.newJob(n)
	if err != nil {
		return err
	}
	started := time.Now()
	outcome, err := n.task.Run(ctx, job)
	if err != nil {
		return err
	}
	n.outcome.Took = time.Since(started)
	made := cache.Result{Log: outcome.Log}
	if job.Output != "" {
		made.Data, err = snapshot.ReadFile(job.Output, cache.MaxResult)
		if e, ok := errors.AsType[*snapshot.Error](err); ok {
			return diag.Errorf("%s: the result cannot be used: it %v", n.Name, e.Err)
		}
	}
	made.Sum = digest.Of(made.Data)
	n.result = &artifact{sum: made.Sum, file: job.Output}
	r.transcript.add(func(t *transcript) { t.Built++ })
	r.log(n, made.Log)
	if w, ok := r.work(n); ok {
		// If a source changed meanwhile nothing is kept, and the next run does this again.
		if key, kept := r.Host.Cache.Keep(ctx, w, made, outcome.Footprint, started); kept {
			n.outcome.Key = digest.Sum(key)
			return nil
		}
	}
	r.transcript.add(func(t *transcript) { t.unkept = true })
	return nil
}

func (r *runner) newJob(n *node) (job toolchain.Job, err error) {
	for _, input := range n.inputs {
		file, err := input.result.path()
		if err != nil {
			return job, err
		}
		job.Inputs = append(job.Inputs, file)
	}
	if n.task.Output == "" {
		return job, nil
	}
	if job.Dir, err = r.scratchPath(""); err != nil {
		return job, err
	}
	job.Output = filepath.Join(job.Dir, n.task.Output)
	return job, os.Mkdir(job.Dir, 0o700)
}

var scratchNames atomic.Int64

// scratchPath returns an unused path in the scratch folder.
func (s *Session) scratchPath(suffix string) (string, error) {
	dir, err := s.Host.Scratch.Path()
	if err != nil {
		return "", diag.Errorf("cannot make a scratch folder: %v", err).WithFix("make room there, or set TMPDIR")
	}
	return filepath.Join(dir, strconv.FormatInt(scratchNames.Add(1), 10)+suffix), nil
}

// log passes on what a step's tools printed.
func (r *runner) log(n *node, output string) {
	if output != "" {
		l := report.Log{Step: n.Name, Output: output}
		r.transcript.add(func(t *transcript) { t.Logs = append(t.Logs, l) })
		r.Report.Log(l)
	}
}
