package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// A build reads nothing but through its Session's views. So once one has left
// nothing to do, another with the same options will find nothing, for as long as
// every path that the first looked at stays as it was. We remember those paths'
// stamps and what such a build says, and the next run has only to compare the one
// and repeat the other.

// replayFor is how long that goes on. Then a build marks its results as used
// again, which keeps them from being trimmed.
const replayFor = time.Hour

// A transcript is what a build has said and counted.
type transcript struct {
	report.Summary
	Diagnostics diag.List
	Logs        []report.Log
	Results     []report.Result
	At          time.Time

	mu      sync.Mutex
	planned int  // how many of the Diagnostics came before any step
	wrote   bool // to the catalog, or would have
	unkept  bool // some step will run again next time
}

func (t *transcript) add(change func(*transcript)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t)
}

func (t *transcript) conclude(r *report.Reporter) {
	r.Results(t.Results)
	r.Summarize(t.Summary)
}

func replayKey(o Options, goal Goal) cache.Key {
	here, _ := os.Getwd()
	o.Cache.RemoteToken = ""
	return cache.Key(digest.OfStrings("replay", here, fmt.Sprintf("%#v %#v", o, goal)))
}

// remember stores what the next build would see and say, if it would have nothing to do.
func (b *builder) remember(ctx context.Context) {
	t := b.transcript
	if b.DryRun || t.unkept || b.Report.Failed() || ctx.Err() != nil {
		return
	}
	next := &transcript{Diagnostics: t.Diagnostics, Logs: t.Logs, Results: t.Results, At: time.Now()}
	next.Reused = t.Reused + t.Built
	if t.wrote {
		// Only publishing changed anything, so rehearse that alone, on the catalog as it is now.
		b.saveIndex(b.Catalog.View)
		b.Catalog.View = b.view(b.Out)
		rehearsal := &builder{Session: b.quiet(), goal: b.goal, workspace: b.workspace, whole: b.whole, transcript: next}
		rehearsal.DryRun, next.Diagnostics = true, slices.Clone(t.Diagnostics[:t.planned])
		for _, j := range b.jobs {
			_, _ = rehearsal.place(ctx, j) // its Reporter knows of any failure
		}
		if rehearsal.prune(); next.wrote || rehearsal.Report.Failed() {
			return
		}
	}
	_, _ = b.Host.Tools.Stat(b.Tools.Self) // another version of us might find something
	var sightings []snapshot.Sighting
	for _, view := range b.views() {
		seen, whole := view.Sightings()
		if !whole {
			return
		}
		sightings = append(sightings, seen...)
	}
	said, _ := json.Marshal(next) // this type always marshals
	b.Host.Cache.Save(replayKey(b.Options, b.goal), replayRecord(said, sightings))
}

func replayRecord(said []byte, sightings []snapshot.Sighting) []byte {
	return slices.Concat(said, []byte("\n"), snapshot.Encode(sightings))
}

// replay repeats a remembered build, and reports whether it could.
func replay(ctx context.Context, o Options, goal Goal, r *report.Reporter) bool {
	store, key := cache.Open(o.Cache, func(diag.Diagnostic) {}), replayKey(o, goal)
	said, rest, _ := bytes.Cut(store.Load(key), []byte("\n"))
	sightings, ok := snapshot.Decode(rest)
	unchanged, lighter := snapshot.Unchanged(sightings)
	t := new(transcript)
	if !ok || !unchanged || json.Unmarshal(said, t) != nil || time.Since(t.At).Abs() > replayFor {
		return false
	}
	if lighter {
		store.Save(key, replayRecord(said, sightings))
	}
	// These clear what a killed run left, as the end of any run does.
	o.scratch().Sweep()
	store.Close(ctx)
	r.Say(t.Diagnostics...)
	for _, l := range t.Logs {
		r.Log(l)
	}
	t.conclude(r)
	return true
}
