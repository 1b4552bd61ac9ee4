// Package verify judges images for a build and for the check target alike. It
// runs the checkers of packages ptx, wasm and native, and words their faults for
// a person: grouped, on the C line where that is known, and with the fix.
package verify

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/manifest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/native"
	"github.com/meshbuildprograms/mesh-build-programs/internal/ptx"
	"github.com/meshbuildprograms/mesh-build-programs/internal/wasm"
)

// A Fault is one reason to refuse an image.
type Fault struct {
	diag.Diagnostic            // placed in the image
	Kind            string     // faults of one Kind are told together
	Traceable       bool       // an image with line tables would give its Source
	Source          diag.Place // the C line, if this image has them
	OfManifest      bool       // another manifest might allow it

	gpuFloat bool
}

// PTX returns the faults of a PTX image, which messages call file.
func PTX(file string, image []byte, arch string) (faults []Fault) {
	found, _ := ptx.Check(bytes.NewReader(image), arch) // memory does not fail to be read
	for _, f := range found {
		fault := Fault{
			Diagnostic: diag.Place{File: file, Line: f.Line}.Errorf("%s", f.Reason).WithFix("%s", ptxFix(f)),
			Kind:       string(f.Kind), Traceable: f.Kind == ptx.Float || f.Kind == ptx.Extern, Source: f.Source,
		}
		if f.Kind == ptx.Float {
			fault.Kind, fault.gpuFloat = f.Reason, true
			fault.Message += ": " + f.Instruction
			fault.Details = []string{fmt.Sprintf("in the function %s of %s", f.Function, path.Base(file))}
		}
		faults = append(faults, fault)
	}
	return faults
}

// A Judge is a manifest that lists wasm, and so sets limits on the image.
type Judge struct {
	File   string // empty if there is no manifest
	Limits wasm.Limits
}

// JudgeOf returns the Judge that a manifest is.
func JudgeOf(file string, m *manifest.Manifest) Judge {
	return Judge{file, wasm.Limits{MemMB: m.MemMB, IEEE: m.IEEE}}
}

// Wasm returns the faults of a WebAssembly image under each of judges.
func Wasm(ctx context.Context, file string, image []byte, judges ...Judge) (faults []Fault) {
	said := map[string]bool{} // by an earlier judge
	for i, judge := range judges {
		if slices.ContainsFunc(judges[:i], func(j Judge) bool { return j.Limits == judge.Limits }) {
			continue
		}
		for _, f := range wasm.Check(ctx, image, judge.Limits) {
			if said[f.Message] {
				continue
			}
			fault := Fault{
				Diagnostic: diag.Place{File: file}.Errorf("%s", f.Message).WithFix("%s", wasmFixes[f.Kind]),
				Kind:       string(f.Kind), Traceable: f.Kind == wasm.Float, Source: f.Source, OfManifest: f.Kind == wasm.Float || f.Kind == wasm.Limit,
			}
			if fault.OfManifest && judge.File != "" {
				fault.Details = []string{fmt.Sprintf("in %s, as %s has it", path.Base(file), judge.File)}
			}
			faults = append(faults, fault)
		}
		for _, f := range faults {
			said[f.Message] = true
		}
	}
	return faults
}

// Native returns the fault of a native binary, if it has one.
func Native(file string, image []byte, triple string) []Fault {
	if err := native.Check(image, triple); err != nil {
		return []Fault{{Diagnostic: diag.Place{File: file}.Errorf("%v", err).
			WithFix("build it for %s, without flags such as -shared, -r or -target", triple)}}
	}
	return nil
}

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
