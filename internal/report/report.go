// Package report is the only code that prints. It turns what happens in a run
// into plain lines, a live progress line, JSON lines, annotations for GitHub
// Actions and a trace. Results go to standard output, and all else to standard
// error, each message in one piece and with its control characters escaped.
package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// Config says where and how to report.
type Config struct {
	Stdout, Stderr io.Writer
	JSON           bool
	ColourOut      bool
	ColourErr      bool
	Columns        int    // the width of the terminal on Stderr; 0 if it is none
	Trace          string // a file for a trace, or empty
	// Annotate, if set, turns annotations on. It gives a file's path in the repository.
	Annotate func(file string) string
}

// A Reporter reports one run. It is safe for concurrent use.
type Reporter struct {
	config Config
	start  time.Time

	mu     sync.Mutex
	said   map[string]bool
	failed bool
	progress
	spans []span
}

// New returns a Reporter, and starts the run's clock.
func New(config Config) *Reporter {
	return &Reporter{config: config, start: time.Now(), said: map[string]bool{}}
}

// Failed reports whether an error has been reported.
func (r *Reporter) Failed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failed
}

// first reports whether this is the first time for some text. A library's fault
// is met by each program and target that uses it, and is told once.
func (r *Reporter) first(text string) bool {
	said := r.said[text]
	r.said[text] = true
	return !said
}

// Say reports diagnostics.
func (r *Reporter) Say(list ...diag.Diagnostic) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, d := range list {
		r.failed = r.failed || d.Severity == diag.Error
		if !r.first(cmp.Or(d.Output, d.Error())) {
			continue
		}
		r.stderr(r.render(d) + r.annotations(d))
		emit(r, "diagnostic", d)
	}
}

// Fail reports what err carries, if it is not nil.
func (r *Reporter) Fail(err error) { r.Say(diag.From(err)...) }

// A Log is what the tools of a successful step printed: the compiler's warnings.
type Log struct {
	Step   string `json:"step"`
	Output string `json:"output"`
}

// Log passes on a step's output.
func (r *Reporter) Log(l Log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if l.Output != "" && r.first(l.Output) {
		r.stderr(block(l.Output) + r.annotations(diag.Diagnostic{Output: l.Output}))
		emit(r, "output", l)
	}
}

func (r *Reporter) render(d diag.Diagnostic) string {
	var b strings.Builder
	colour := map[diag.Severity]string{diag.Error: red, diag.Warning: yellow, diag.Note: cyan}[d.Severity]
	fmt.Fprintf(&b, "%s %s\n", paint(r.config.ColourErr, colour, string(d.Severity)+":"), line(d.Error()))
	if d.Text != "" {
		fmt.Fprintf(&b, "  %4d | %s\n", d.Line, line(d.Text))
	}
	for _, detail := range d.Details {
		fmt.Fprintf(&b, "  %s\n", line(detail))
	}
	b.WriteString(block(d.Output))
	if d.Fix != "" {
		fmt.Fprintf(&b, "  %s %s\n", paint(r.config.ColourErr, green, "fix:"), line(d.Fix))
	}
	return b.String()
}

// stderr writes whole lines, above the live line if there is one. A run is not
// failed for want of a reader, so errors are dropped.
func (r *Reporter) stderr(text string) {
	_, _ = io.WriteString(r.config.Stderr, r.erase()+text+r.redraw())
}

func (r *Reporter) stdout(text string) {
	if erase := r.erase(); erase != "" {
		_, _ = io.WriteString(r.config.Stderr, erase)
	}
	_, _ = io.WriteString(r.config.Stdout, text)
}
