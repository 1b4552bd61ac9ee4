package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// placesShown is how many faults of one kind are told in full.
const placesShown = 10

// Sources lets Tell point at C lines. The zero Sources leaves faults in their image.
type Sources struct {
	Read func(file string) []byte
	// Flags holds the flags that the image was built with, by the file that sets them.
	Flags []Flags
}

// Flags are the cflags of one sexc.json.
type Flags struct {
	File   string
	CFlags []string
}

// Tell words faults. Those of one kind come together, with their count; and a C
// line is named once, however many times it was inlined or unrolled.
func Tell(faults []Fault, sources Sources) (list diag.List) {
	var kinds []string
	byKind := map[string][]Fault{}
	for _, f := range faults {
		if byKind[f.Kind] == nil {
			kinds = append(kinds, f.Kind)
		}
		byKind[f.Kind] = append(byKind[f.Kind], f)
	}
	for _, kind := range kinds {
		list = append(list, tellKind(byKind[kind], sources)...)
	}
	return list
}

func tellKind(faults []Fault, sources Sources) (list diag.List) {
	lastFix := ""
	for _, f := range faults {
		d := f.Diagnostic
		traced := sources.Read != nil && f.Source.Line > 0
		if traced {
			d.Place = diag.Place{File: path.Clean(f.Source.File), Line: f.Source.Line}
		}
		told := func(e diag.Diagnostic) bool {
			return e.Place == d.Place && (traced && f.gpuFloat || e.Message == d.Message)
		}
		if len(list) == placesShown || slices.ContainsFunc(list, told) {
			continue
		}
		if traced {
			d.Text = diag.LineOf(sources.Read(d.File), d.Line)
		}
		if cause := floatCause(d.Text, sources.Flags); f.gpuFloat && cause != "" {
			d.Fix = cause
		}
		if d.Fix == lastFix {
			d.Fix = ""
		} else {
			lastFix = d.Fix
		}
		list = append(list, d)
	}
	if len(faults) > 1 {
		count := fmt.Sprintf("%d faults of this kind in %s", len(faults), path.Base(faults[0].File))
		if len(list) == placesShown && len(faults) > placesShown {
			count += fmt.Sprintf("; the first %d places are shown", placesShown)
		}
		last := &list[len(list)-1]
		last.Details = append(slices.Clone(last.Details), count)
	}
	return list
}

// floatCause returns the fix for a float fault whose cause shows in its C line
// or in the flags, or "".
func floatCause(line string, flags []Flags) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for _, word := range words {
		switch {
		case strings.Trim(word, "_") == "asm":
			return "inline assembly must keep the float mode too: use .rn, and .ftz on f32, with no fma, mad or .approx; or write it in C"
		case strings.HasPrefix(word, "__builtin_fma") && !strings.HasPrefix(word, "__builtin_fmax"), strings.HasPrefix(word, "__nvvm_fma"):
			return fmt.Sprintf("write a * b + c in place of %s: two roundings give the same bits everywhere", word)
		}
	}
	for _, f := range flags {
		for _, flag := range f.CFlags {
			if slices.ContainsFunc(looseFlags, func(loose string) bool { return strings.HasPrefix(flag, loose) }) {
				return fmt.Sprintf("remove %s from the cflags of %s", flag, f.File)
			}
		}
	}
	return ""
}
