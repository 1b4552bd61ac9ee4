package build

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
)

// A history says how each step of a workspace, by name, last went. It explains
// why a step runs and guesses how long it will take; it never decides whether.
type history map[string]pastStep

type pastStep struct {
	Key  digest.Sum    `json:"key"`
	Took time.Duration `json:"took"`
}

func loadHistory(s *Session) history {
	var h history
	if json.Unmarshal(s.Host.Cache.Load(stateKey("history", s.Root)), &h) != nil || h == nil {
		return history{}
	}
	return h
}

// saveHistory forgets the steps that this run lacked only if the run was full.
func (r *runner) saveHistory(full bool) {
	now := history{}
	if !full || r.Report.Failed() {
		now = maps.Clone(r.history)
	}
	for _, n := range r.nodes {
		now[n.Name] = n.outcome
	}
	if !maps.Equal(now, r.history) {
		data, _ := json.Marshal(now) // this type always marshals
		r.Host.Cache.Save(stateKey("history", r.Root), data)
	}
}

// step describes a node that is about to run, with the reasons if the user asked.
func (r *runner) step(ctx context.Context, n *node) report.Step {
	s := report.Step{Name: n.Name}
	if !r.Explain {
		return s
	}
	for _, input := range n.inputs {
		if input.result == nil {
			s.Why = append(s.Why, cmp.Or(input.task.Label, "the image")+" may change")
		}
	}
	switch w, cacheable := r.work(n); {
	case s.Why != nil:
	case !cacheable:
		s.Why = []string{"it runs every time"}
	case n.outcome.Key == digest.Sum{}:
		s.Why = []string{"it has no earlier result in the cache"}
	default:
		if s.Why = r.Host.Cache.Explain(ctx, w, cache.Key(n.outcome.Key)); len(s.Why) == 0 {
			s.Why = []string{"its earlier result has left the cache, or is damaged"}
		}
	}
	return s
}
