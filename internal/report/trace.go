package report

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
)

// A span is a stretch of work in a lane: a job slot, or 0 for the run itself.
type span struct {
	name       string
	lane       int
	begin, end time.Time
}

// Phase puts a part of the run that is no step in the trace. Call end when it is over.
func (r *Reporter) Phase(name string) (end func()) {
	began := time.Now()
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.spans = append(r.spans, span{name, 0, began, time.Now()})
	}
}

// A traceEvent is a "complete event" of Chrome's trace format, which Perfetto opens.
type traceEvent struct {
	Name     string `json:"name"`
	Category string `json:"cat"`
	Phase    string `json:"ph"`
	Start    int64  `json:"ts"` // in microseconds
	Duration int64  `json:"dur"`
	Process  int    `json:"pid"`
	Thread   int    `json:"tid"`
}

// Close writes the trace, if one was asked for.
func (r *Reporter) Close() {
	if r.config.Trace == "" {
		return
	}
	var trace struct {
		Events []traceEvent `json:"traceEvents"`
	}
	for _, s := range append(r.spans, span{"run", 0, r.start, time.Now()}) {
		verb, _, _ := strings.Cut(s.name, " ")
		begin, end := s.begin.Sub(r.start).Microseconds(), s.end.Sub(r.start).Microseconds()
		trace.Events = append(trace.Events, traceEvent{s.name, verb, "X", begin, end - begin, 1, s.lane})
	}
	data, _ := json.Marshal(trace) // this type always marshals
	write := atomicfile.Write
	if info, err := os.Lstat(r.config.Trace); err == nil && !info.Mode().IsRegular() { // /dev/stdout must not be replaced
		write = func(path string, data []byte) error { return os.WriteFile(path, data, 0o666) }
	}
	if err := write(r.config.Trace, data); err != nil {
		r.Fail(fmt.Errorf("MESH_TRACE: %w", err))
	}
}
