package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const (
	// maxShown bounds the errors, and the warnings, given for one file, so that
	// a file which is no manifest at all does not flood the terminal.
	maxShown = 60
	// maxQuoted bounds, in bytes, any piece of the file that a diagnostic repeats.
	maxQuoted = 160
)

// faults collects the diagnostics of one file.
type faults struct {
	file     string
	text     string // the file's text, less any byte-order mark
	found    diag.List
	errors   int
	warnings int
}

func (f *faults) errorf(line int, fix, format string, args ...any) {
	if f.errors++; f.errors <= maxShown {
		f.add(diag.Error, line, fix, format, args...)
	}
}

func (f *faults) warnf(line int, fix, format string, args ...any) {
	if f.warnings++; f.warnings <= maxShown {
		f.add(diag.Warning, line, fix, format, args...)
	}
}

// add records a diagnostic. Line 0 is for a fault of the whole file: it is
// placed on line 1, so that an editor can open it, but shows no text.
func (f *faults) add(s diag.Severity, line int, fix, format string, args ...any) {
	f.found = append(f.found, diag.Diagnostic{
		Severity: s,
		Place:    diag.Place{File: f.file, Line: max(line, 1)},
		Message:  fmt.Sprintf(format, args...),
		Text:     f.line(line),
		Fix:      fix,
	})
}

func (f *faults) failed() bool { return f.errors > 0 }

// suggest is diag.DidYouMean, skipped once no more warnings will be shown.
func (f *faults) suggest(word string, known []string) string {
	if f.warnings >= maxShown || f.errors >= maxShown {
		return ""
	}
	return diag.DidYouMean(word, known)
}

// list gives the diagnostics in line order.
func (f *faults) list() diag.List {
	slices.SortStableFunc(f.found, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	if hidden := max(f.errors-maxShown, 0) + max(f.warnings-maxShown, 0); hidden > 0 {
		last := &f.found[len(f.found)-1]
		last.Details = append(last.Details, fmt.Sprintf("and %d more in this file", hidden))
	}
	return f.found
}

// line gives the text of line n, or "" if there is no such line.
func (f *faults) line(n int) string {
	for text := range strings.Lines(f.text) {
		if n--; n == 0 {
			return clip(strings.TrimRight(text, "\r\n"))
		} else if n < 0 {
			break
		}
	}
	return ""
}

// lineAt gives the number of the line that holds the byte at offset.
func (f *faults) lineAt(offset int) int { return 1 + strings.Count(f.text[:offset], "\n") }

// clip makes s short and valid UTF-8.
func clip(s string) string {
	if len(s) > maxQuoted {
		s = s[:maxQuoted] + "..."
	}
	return strings.ToValidUTF8(s, "\ufffd")
}

func quote(s string) string { return strconv.Quote(clip(s)) }
