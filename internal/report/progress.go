package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// progress is the state of the live line.
type progress struct {
	total, done int
	running     []string
	drawn       bool
}

// Expect says how many steps there are.
func (r *Reporter) Expect(steps int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.total = steps
}

// Reuse counts a step whose result came from the cache.
func (r *Reporter) Reuse() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
}

// A Step is a piece of work that runs, or in a dry run would.
type Step struct {
	Name string   `json:"name"`
	Why  []string `json:"why,omitempty"` // given only if the user asked
}

type stepEvent struct {
	Step
	Status  string  `json:"status"`
	Seconds float64 `json:"seconds"`
}

func (s Step) text() string {
	const most = 5
	text := s.Name
	if len(s.Why) > 0 {
		text += ": " + strings.Join(s.Why[:min(most, len(s.Why))], "; ")
	}
	if len(s.Why) > most {
		text += fmt.Sprintf("; and %d more", len(s.Why)-most)
	}
	return line(text)
}

// Would reports a step that a dry run leaves undone.
func (r *Reporter) Would(s Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stderr("would " + s.text() + "\n")
	emit(r, "step", stepEvent{s, "would-run", 0})
}

// Start reports that a step has begun in a job slot. Call finish when it ends.
func (r *Reporter) Start(s Step, slot int) (finish func(err error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	began := time.Now()
	r.running = append(r.running, s.Name)
	if r.config.Columns == 0 || s.Why != nil {
		r.stderr(fmt.Sprintf("[%d/%d] %s\n", r.done+len(r.running), r.total, s.text()))
	} else {
		r.stderr("")
	}
	return func(err error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.done++
		r.running = slices.DeleteFunc(r.running, func(name string) bool { return name == s.Name })
		r.spans = append(r.spans, span{s.Name, slot, began, time.Now()})
		status := "built"
		if err != nil {
			status = "failed"
		}
		emit(r, "step", stepEvent{s, status, seconds(time.Since(began))})
		if r.config.Columns > 0 {
			r.stderr("")
		}
	}
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (r *Reporter) erase() string {
	if !r.drawn {
		return ""
	}
	r.drawn = false
	return "\r\x1b[K"
}

// redraw returns the live line. It must not wrap, or erase would miss a part.
func (r *Reporter) redraw() string {
	if r.config.Columns == 0 || len(r.running) == 0 {
		return ""
	}
	r.drawn = true
	text, room := line(fmt.Sprintf("[%d/%d] %s", r.done, r.total, strings.Join(r.running, ", "))), r.config.Columns
	for i, c := range text {
		if room--; c >= 0x1100 { // from here on a character may be two cells wide
			room--
		}
		if room < 1 {
			return text[:i]
		}
	}
	return text
}

// A Summary counts what a build did.
type Summary struct {
	Built     int      `json:"built"`     // steps that ran, or in a dry run would
	Reused    int      `json:"reused"`    // steps whose results came from the cache
	Published int      `json:"published"` // entries that changed
	Failed    []string `json:"failed"`    // programs
	DryRun    bool     `json:"dry_run"`
}

type summaryEvent struct {
	Summary
	OK      bool    `json:"ok"`
	Seconds float64 `json:"seconds"`
}

// Summarize ends a build.
func (r *Reporter) Summarize(s Summary) {
	r.mu.Lock()
	defer r.mu.Unlock()
	took := time.Since(r.start)
	word, built, published := paint(r.config.ColourErr, green, "done:"), "built", "published"
	if s.DryRun {
		word, built, published = "dry run:", "to build", "to publish"
	} else if r.failed {
		word = paint(r.config.ColourErr, red, "failed:")
	}
	failed := "0 failed"
	if len(s.Failed) > 0 {
		failed = fmt.Sprintf("%s failed (%s)", Count(len(s.Failed), "program"), line(strings.Join(s.Failed, ", ")))
	}
	r.stderr(fmt.Sprintf("%s %s %s, %d reused, %s %s, %s, in %v\n", word, Count(s.Built, "step"), built, s.Reused,
		Count(s.Published, "entry"), published, failed, cmp.Or(took.Round(time.Millisecond), took.Round(time.Microsecond))))
	s.Failed = append([]string{}, s.Failed...) // a list in JSON, even if empty
	emit(r, "summary", summaryEvent{s, !r.failed, seconds(took)})
}
