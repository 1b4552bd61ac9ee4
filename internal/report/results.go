package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
)

// A ResultKind is the kind of thing that a Result is about.
type ResultKind string

// The kinds of Result.
const (
	Wasm     ResultKind = "wasm"
	PTX      ResultKind = "ptx"
	Native   ResultKind = "native"
	NoBinary ResultKind = "no-binary"
	Variant  ResultKind = "variant"
)

// A Result is something that was built, or found up to date.
type Result struct {
	Kind       ResultKind `json:"kind"`
	Name       string     `json:"name"`
	Path       string     `json:"path"`
	Bytes      int        `json:"bytes,omitempty"`
	Lines      int        `json:"lines,omitempty"`
	Triple     string     `json:"triple,omitempty"`
	SourceHash string     `json:"source_hash,omitempty"`
	BuildOS    string     `json:"build_os,omitempty"`
	Parent     string     `json:"parent,omitempty"`
}

// text gives the C tool's line, which scripts read.
func (r Result) text() string {
	switch r.Kind {
	case Wasm:
		return fmt.Sprintf("%s: %d bytes", r.Path, r.Bytes)
	case PTX:
		return fmt.Sprintf("%s: %d lines", r.Path, r.Lines)
	case Native:
		return fmt.Sprintf("%s: native, %d bytes, source %s", r.Path, r.Bytes, r.SourceHash)
	case NoBinary:
		return fmt.Sprintf("%s: native, %s only: no binary for %s", r.Path, r.BuildOS, r.Triple)
	default:
		return fmt.Sprintf("%s: a variant of %s", r.Path, r.Parent)
	}
}

// show prints events as JSON lines, or else as the text given.
func show[E event](r *Reporter, kind string, events []E, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.config.JSON {
		r.stdout(text)
	}
	for _, e := range events {
		emit(r, kind, e)
	}
}

// Results prints a build's results.
func (r *Reporter) Results(results []Result) {
	var b strings.Builder
	for _, result := range results {
		b.WriteString(line(result.text()) + "\n")
	}
	show(r, "result", results, b.String())
}

// Checked is the verdict on an entry or a file.
type Checked struct {
	Name      string `json:"name"`
	Path      string `json:"path"`
	OK        bool   `json:"ok"`
	Assembled bool   `json:"assembled"` // ptxas took its PTX
}

// Checked prints a verdict.
func (r *Reporter) Checked(c Checked) {
	verdict := paint(r.config.ColourOut, green, "ok")
	if !c.OK {
		verdict = paint(r.config.ColourOut, red, "refused")
	} else if c.Assembled {
		verdict += ", assembled by ptxas"
	}
	show(r, "checked", []Checked{c}, line(c.Path)+": "+verdict+"\n")
}

// A State says how a program's entries stand to its sources.
type State string

// The states of a program.
const (
	UpToDate State = "up to date"
	Stale    State = "stale"
	NotBuilt State = "not built"
	Broken   State = "broken"
)

// A Program is a row of the list.
type Program struct {
	Name     string   `json:"name"`
	Backends []string `json:"backends"`
	Variants []string `json:"variants"`
	Images   []Image  `json:"images"`
	State    State    `json:"state"`
	Why      string   `json:"why,omitempty"`
}

// An Image is one that the catalog holds.
type Image struct {
	Kind  string `json:"kind"` // "ptx", "wasm" or a triple
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// List prints a table of programs.
func (r *Reporter) List(programs []Program) {
	cell := func(items []string) string {
		if len(items) == 0 {
			return "-"
		}
		return line(strings.Join(items, ", "))
	}
	var b strings.Builder
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PROGRAM\tBACKENDS\tVARIANTS\tIMAGES\tSTATE")
	for _, p := range programs {
		var images []string
		for _, image := range p.Images {
			images = append(images, image.Kind+" "+Size(image.Bytes))
		}
		colour := map[State]string{UpToDate: green, Stale: yellow, NotBuilt: yellow, Broken: red}[p.State]
		state := paint(r.config.ColourOut, colour, string(p.State))
		if p.Why != "" {
			state += ": " + line(p.Why)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", line(p.Name), cell(p.Backends), cell(p.Variants), cell(images), state)
	}
	_ = table.Flush() // a Builder takes all
	show(r, "program", programs, b.String())
}

// A Finding is a line of the doctor's report.
type Finding struct {
	Topic string `json:"topic"`
	Text  string `json:"text"`
	OK    bool   `json:"ok"`
	Fix   string `json:"fix,omitempty"`
}

// Finding prints a Finding. One that is not OK fails the run.
func (r *Reporter) Finding(f Finding) {
	colour := green
	if !f.OK {
		colour = red
	}
	text := fmt.Sprintf("%s %s\n", paint(r.config.ColourOut, colour, fmt.Sprintf("%-10s", f.Topic+":")), line(f.Text))
	if f.Fix != "" {
		text += fmt.Sprintf("%10s fix: %s\n", "", line(f.Fix))
	}
	show(r, "finding", []Finding{f}, text)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.failed = r.failed || !f.OK
}

// Status prints a line of progress that is not about a step.
func (r *Reporter) Status(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stderr(line(fmt.Sprintf(format, args...)) + "\n")
}

// SummarizeCheck ends a check.
func (r *Reporter) SummarizeCheck(checked int, refused []string) {
	r.Status("%d checked, %d refused, in %v", checked, len(refused), time.Since(r.start).Round(time.Millisecond))
	summary := summaryEvent{Summary{Failed: append([]string{}, refused...)}, !r.Failed(), seconds(time.Since(r.start))}
	show(r, "summary", []summaryEvent{summary}, "")
}
