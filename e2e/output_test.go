package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// An event is a JSON line, with the fields that docs/json.md promises.
type event struct {
	Version                        int
	Type, Kind, Name, Path, Status string
	Severity, File, Message, Fix   string
	Text, Output, Step, Parent     string
	Triple, State                  string
	SourceHash                     string `json:"source_hash"`
	BuildOS                        string `json:"build_os"`
	Line, Bytes, Lines             int
	Built, Reused, Published       int
	Why, Details, Failed           []string
	Backends, Variants             []string
	Images                         []struct {
		Kind, Path string
		Bytes      int
	}
	OK, Assembled bool
	DryRun        bool `json:"dry_run"`
	Seconds       float64
}

func events(t *testing.T, p *process) (all []event) {
	t.Helper()
	for line := range strings.Lines(p.stdout.String()) {
		var e event
		dec := json.NewDecoder(strings.NewReader(line))
		dec.DisallowUnknownFields()
		if err := dec.Decode(&e); err != nil || e.Version != 1 {
			t.Fatalf("%v in the line %s", err, line)
		}
		all = append(all, e)
	}
	return all
}

func ofType(all []event, kind string) []event {
	return slices.DeleteFunc(slices.Clone(all), func(e event) bool { return e.Type != kind })
}

func TestJSON(t *testing.T) {
	t.Parallel()
	s := baseSite(t).with("MESH_JSON=1")
	s.replace("programs/gpu/src/main.c", "scale(x)", "as_bits(__builtin_fmaf(as_float(x), 3, 1))")
	all := events(t, s.start().finish(1))

	var results []string
	for _, e := range ofType(all, "result") {
		results = append(results, e.Name+" "+e.Kind+" "+e.Parent+e.BuildOS)
		if e.Bytes > 0 && e.Bytes != len(exampleFile(t, s.path(e.Path))) {
			t.Errorf("%s is not %d bytes", e.Path, e.Bytes)
		}
	}
	if diff := cmp.Diff([]string{"both wasm ", "both ptx ", "both-v variant both", "cpu wasm ", "mac no-binary Darwin", "worker native "}, results); diff != "" {
		t.Errorf("results: %s", diff)
	}
	if d := ofType(all, "diagnostic"); len(d) != 1 || d[0].Severity != "error" || d[0].File != "programs/gpu/src/main.c" || d[0].Line != 3 || d[0].Fix == "" || d[0].Text == "" {
		t.Errorf("diagnostics: %+v", d)
	}
	if !slices.ContainsFunc(all, func(e event) bool { return e.Name == "check ptx gpu" && e.Status == "failed" }) {
		t.Errorf("no event says that the check failed: %+v", all)
	}
	if last := all[len(all)-1]; last.Type != "summary" || last.OK || last.Published != 5 || !slices.Equal(last.Failed, []string{"gpu"}) {
		t.Errorf("the last line: %+v", last)
	}

	verdicts := map[string]bool{}
	for _, e := range ofType(events(t, s.start("-target", "check").finish(1)), "checked") {
		verdicts[e.Name] = e.OK
	}
	if diff := cmp.Diff(map[string]bool{"both": true, "both-v": true, "cpu": true, "gpu": false, "mac": true, "worker": true}, verdicts); diff != "" {
		t.Errorf("check: %s", diff)
	}
	programs := events(t, s.build("-target", "list", "both", "gpu"))
	if len(programs) != 2 || programs[0].State != "up to date" || len(programs[0].Images) != 2 || programs[0].Variants[0] != "both-v" || programs[1].State != "not built" {
		t.Errorf("list: %+v", programs)
	}
}

func TestTrace(t *testing.T) {
	t.Parallel()
	s := baseSite(t).cold()
	file := filepath.Join(t.TempDir(), "trace.json")
	steps := ofType(events(t, s.with("MESH_TRACE="+file).build("-j", "3", "-json")), "step")
	type span struct {
		Name, Ph     string
		Ts, Dur, Tid int
	}
	var trace struct{ TraceEvents []span }
	must(t, json.Unmarshal(exampleFile(t, file), &trace))
	spans := slices.DeleteFunc(trace.TraceEvents, func(s span) bool { return s.Tid == 0 })
	if len(spans) != len(steps) || len(steps) == 0 {
		t.Fatalf("%d spans for %d steps", len(spans), len(steps))
	}
	// Perfetto wants the spans of one thread not to overlap; and so no more than three ran at once.
	slices.SortFunc(spans, func(a, b span) int { return a.Ts - b.Ts })
	busyUntil := map[int]int{}
	for _, s := range spans {
		if s.Ph != "X" || s.Tid > 3 || s.Ts < busyUntil[s.Tid] {
			t.Errorf("bad span: %+v", s)
		}
		busyUntil[s.Tid] = s.Ts + s.Dur
	}
	if len(busyUntil) != 3 || !strings.HasPrefix(spans[0].Name, "compile ptx") {
		t.Errorf("%d slots were used, and the first step, %q, should start the longest chain", len(busyUntil), spans[0].Name)
	}
}
