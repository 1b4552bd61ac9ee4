// Package graph runs steps in the order of their dependencies, which it
// declares to Mage. It adds what mg.Deps lacks: a step may run again in a later
// run of the same process, only so many run at once, the longest chains start
// first, and a failure reaches every dependant but stops nothing else.
package graph

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/magefile/mage/mg"
)

// ErrBlocked is the error of a step that did not run because one of its
// dependencies failed.
var ErrBlocked = errors.New("a dependency failed")

// triesAtOnce bounds the Try functions in flight, and so the open files.
const triesAtOnce = 16

// A Step is one piece of work. It belongs to one call of Run.
type Step struct {
	Name string
	Deps []*Step
	Cost time.Duration // how long Run is expected to take
	// Prompt puts a ready step ahead of all others. It is for a short step that
	// lets a result out, which would otherwise wait until the very end.
	Prompt bool

	// Try, if set, does the light part of the work, such as asking a cache,
	// without waiting for a job slot. It reports whether that was all.
	Try func(ctx context.Context) (done bool, err error)
	// Run, if set, does the rest while it holds the job slot of that number.
	Run func(ctx context.Context, slot int) error

	err error
	fn  *mageFn
	place
}

// Err returns why the step failed, once Run has returned.
func (s *Step) Err() error { return s.err }

// Run runs the goals and all that they depend on, each once, with at most jobs
// Run functions at a time.
func Run(ctx context.Context, jobs int, goals ...*Step) {
	steps := inOrder(goals)
	queue := newQueue(jobs, steps)
	tries := make(chan struct{}, triesAtOnce)
	fns := make([]any, len(steps))
	for i, s := range steps {
		s.fn.run = func(ctx context.Context) {
			s.err = s.run(ctx, tries)
			queue.finish(s)
		}
		fns[i] = s.fn
	}
	mg.CtxDeps(ctx, fns...)
	for _, s := range steps {
		s.fn.run = nil // Mage keeps every Fn for good; it must not keep the run too
	}
}

func (s *Step) run(ctx context.Context, tries chan struct{}) error {
	// Every step has been started already, so waiting for one at a time loses
	// nothing, and saves a goroutine for each edge.
	for _, dep := range s.Deps {
		mg.SerialCtxDeps(ctx, dep.fn)
	}
	for _, dep := range s.Deps {
		if dep.err != nil {
			return ErrBlocked
		}
	}
	if s.Try != nil {
		tries <- struct{}{}
		done, err := false, ctx.Err()
		if err == nil {
			done, err = s.Try(ctx)
		}
		<-tries
		if done || err != nil {
			return err
		}
	}
	if s.Run == nil {
		return nil
	}
	slot := <-s.granted
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.Run(ctx, slot)
}

// inOrder returns the goals and all they depend on, each after its dependencies.
func inOrder(goals []*Step) []*Step {
	var steps []*Step
	var visit func(*Step)
	visit = func(s *Step) {
		if s.fn != nil {
			return
		}
		s.fn = &mageFn{name: s.Name, id: strconv.FormatUint(lastID.Add(1), 10)}
		for _, dep := range s.Deps {
			visit(dep)
		}
		steps = append(steps, s)
	}
	for _, s := range goals {
		visit(s)
	}
	return steps
}

var lastID atomic.Uint64

// A mageFn is a Step as Mage sees it. Mage runs each ID once in a process, so
// every Step gets a new one.
type mageFn struct {
	name, id string
	run      func(context.Context)
}

func (f *mageFn) Name() string { return f.name }
func (f *mageFn) ID() string   { return f.id }

// Run never fails: Mage would turn an error into a panic that only the first
// dependant sees.
func (f *mageFn) Run(ctx context.Context) error {
	f.run(ctx)
	return nil
}
