package graph

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"
)

// A queue hands job slots to the ready steps with the longest chains ahead of
// them. It counts dependencies itself rather than wait to be asked, so that the
// order does not depend on which goroutine arrives first.
type queue struct {
	mu    sync.Mutex
	free  []int
	ready []*Step // by rank, the most urgent last
}

// A place is a Step's standing in the queue.
type place struct {
	dependants []*Step
	chain      time.Duration // the cost of the longest chain that starts here
	rank       int
	unfinished int // dependencies
	slot       int // from 1; 0 while it holds none
	granted    chan int
}

// newQueue takes steps in which each comes after its dependencies.
func newQueue(jobs int, steps []*Step) *queue {
	for _, s := range slices.Backward(steps) {
		s.chain += s.Cost
		s.unfinished = len(s.Deps)
		s.granted = make(chan int, 1)
		for _, dep := range s.Deps {
			dep.dependants = append(dep.dependants, s)
			dep.chain = max(dep.chain, s.chain)
		}
	}
	q := new(queue)
	for slot := min(jobs, len(steps)); slot > 0; slot-- {
		q.free = append(q.free, slot)
	}
	ranked := slices.Clone(steps)
	slices.Reverse(ranked) // of equal chains, the earlier step goes first
	slices.SortStableFunc(ranked, func(a, b *Step) int { return cmp.Compare(a.urgency(), b.urgency()) })
	for rank, s := range ranked {
		s.rank = rank
		if s.unfinished == 0 {
			q.add(s)
		}
	}
	q.grant()
	return q
}

func (s *Step) urgency() time.Duration {
	if s.Prompt {
		return math.MaxInt64
	}
	return s.chain
}

func (q *queue) find(s *Step) (index int, found bool) {
	return slices.BinarySearchFunc(q.ready, s, func(a, b *Step) int { return a.rank - b.rank })
}

func (q *queue) add(s *Step) {
	if s.Run != nil {
		i, _ := q.find(s)
		q.ready = slices.Insert(q.ready, i, s)
	}
}

func (q *queue) grant() {
	for len(q.free) > 0 && len(q.ready) > 0 {
		s := q.ready[len(q.ready)-1]
		s.slot = q.free[len(q.free)-1]
		q.ready, q.free = q.ready[:len(q.ready)-1], q.free[:len(q.free)-1]
		s.granted <- s.slot
	}
}

// finish gives up the step's slot, or its place in line, and lets in the
// dependants that were waiting for it alone.
func (q *queue) finish(s *Step) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if s.slot != 0 {
		q.free = append(q.free, s.slot)
	} else if i, found := q.find(s); found {
		q.ready = slices.Delete(q.ready, i, i+1)
	}
	for _, d := range s.dependants {
		if d.unfinished--; d.unfinished == 0 {
			q.add(d)
		}
	}
	q.grant()
}
