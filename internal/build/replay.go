package build

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// A build reads nothing but through its Session's views. So if one found nothing
// to do, another with the same options will too, for as long as every path that
// the first looked at keeps its stamp. We remember those stamps and what that
// build said, and the next run has only to compare the one and repeat the other.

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

	mu    sync.Mutex
	wrote bool // to the catalog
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

// remember stores the build for replay, if it found nothing to do.
func (b *builder) remember(ctx context.Context) {
	if t := b.transcript; t.Built > 0 || t.wrote || b.Report.Failed() || ctx.Err() != nil {
		return
	}
	_, _ = b.Host.Tools.Stat(b.Tools.Self) // another version of us might find something
	var sightings []snapshot.Sighting
	for _, view := range b.views() {
		seen, settled := view.Sightings()
		if !settled {
			return
		}
		sightings = append(sightings, seen...)
	}
	b.transcript.At = time.Now()
	said, _ := json.Marshal(b.transcript) // this type always marshals
	b.Host.Cache.Save(replayKey(b.Options, b.goal), append(append(said, '\n'), snapshot.Encode(sightings)...))
}

// replay repeats a remembered build, and reports whether it could.
func replay(o Options, goal Goal, r *report.Reporter) bool {
	said, rest, _ := bytes.Cut(cache.Open(cache.Config{Dir: o.Cache.Dir, ReadOnly: o.Cache.ReadOnly}, nil).Load(replayKey(o, goal)), []byte("\n"))
	sightings, ok := snapshot.Decode(rest)
	t := new(transcript)
	if !ok || !snapshot.Unchanged(sightings) || json.Unmarshal(said, t) != nil || time.Since(t.At).Abs() > replayFor {
		return false
	}
	r.Say(t.Diagnostics...)
	for _, l := range t.Logs {
		r.Log(l)
	}
	t.conclude(r)
	return true
}
