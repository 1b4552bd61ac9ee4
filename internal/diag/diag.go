// Package diag holds what we tell a user about a fault, as data: where it is,
// what is wrong and how to fix it. Any package may make a Diagnostic; only
// package report turns one into output.
package diag

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Severity says how much a Diagnostic matters. Its value is the word that
// starts the printed line.
type Severity string

// The severities, from the gravest.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Place is a file, or a line in one. The zero Place is nowhere.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // from 1; 0 stands for the whole file
}

// String gives PATH:LINE, or PATH alone for a whole file.
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf makes an error at p.
func (p Place) Errorf(format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Error, Place: p, Message: fmt.Sprintf(format, args...)}
}

// Warnf makes a warning at p.
func (p Place) Warnf(format string, args ...any) Diagnostic {
	return p.Errorf(format, args...).WithSeverity(Warning)
}

// Notef makes a note at p.
func (p Place) Notef(format string, args ...any) Diagnostic {
	return p.Errorf(format, args...).WithSeverity(Note)
}

// Errorf makes an error that belongs to no file.
func Errorf(format string, args ...any) Diagnostic { return Place{}.Errorf(format, args...) }

// Warnf makes a warning that belongs to no file.
func Warnf(format string, args ...any) Diagnostic { return Place{}.Warnf(format, args...) }

// Notef makes a note that belongs to no file.
func Notef(format string, args ...any) Diagnostic { return Place{}.Notef(format, args...) }

// A Diagnostic is one thing to tell the user. It is an error too, so that it
// travels up a call chain whole.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Place
	Message string   `json:"message"`
	Text    string   `json:"text,omitempty"`    // the text of the line at Place
	Details []string `json:"details,omitempty"` // further lines: a chain, more places
	Fix     string   `json:"fix,omitempty"`
	Output  string   `json:"output,omitempty"` // what a tool printed, whole
}

// Error gives the first line, without the severity.
func (d Diagnostic) Error() string {
	if d.File == "" {
		return d.Message
	}
	return fmt.Sprintf("%s: %s", d.Place, d.Message)
}

// WithSeverity returns d with another severity.
func (d Diagnostic) WithSeverity(s Severity) Diagnostic {
	d.Severity = s
	return d
}

// WithFix returns d with advice on how to mend it.
func (d Diagnostic) WithFix(format string, args ...any) Diagnostic {
	d.Fix = fmt.Sprintf(format, args...)
	return d
}

// A List is several diagnostics that travel as one error.
type List []Diagnostic

// Error gives each diagnostic's first line.
func (l List) Error() string {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return fmt.Sprint(errors.Join(errs...))
}

// HasError reports whether any diagnostic is an error.
func (l List) HasError() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Strict returns a copy of l in which every warning is an error.
func (l List) Strict() List {
	l = slices.Clone(l)
	for i := range l {
		if l[i].Severity == Warning {
			l[i].Severity = Error
		}
	}
	return l
}

// From gives the diagnostics that err carries, or makes one of its text.
func From(err error) List {
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[List](err); ok {
		return list
	}
	if d, ok := errors.AsType[Diagnostic](err); ok {
		return List{d}
	}
	return List{Errorf("%v", err)}
}

// LineOf returns a line of a file, counted from 1, as a Diagnostic's Text: without
// its line ending, and cut if it is too long to show.
func LineOf(file []byte, line int) string {
	const longest = 200
	for text := range bytes.Lines(file) {
		if line--; line == 0 {
			if text = bytes.TrimRight(text, "\r\n"); len(text) > longest {
				return strings.ToValidUTF8(string(text[:longest]), "") + "..."
			}
			return string(text)
		}
	}
	return ""
}
