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

	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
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

// Image returns the faults of an image, which messages call file. PTX must be for
// arch, and wasm must keep the limits of each of judges.
func Image(ctx context.Context, kind catalog.Image, file string, image []byte, arch string, judges ...Judge) []Fault {
	switch kind {
	case catalog.PTX:
		return ptxFaults(file, image, arch)
	case catalog.Wasm:
		return wasmFaults(ctx, file, image, judges)
	}
	if err := native.Check(image, string(kind)); err != nil {
		return []Fault{{Diagnostic: diag.Place{File: file}.Errorf("%v", err).
			WithFix("build it for %s, without flags such as -shared, -r or -target", kind)}}
	}
	return nil
}

func ptxFaults(file string, image []byte, arch string) (faults []Fault) {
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

// Lenient judges an image that no manifest lists, such as a variant's copy of its parent's.
var Lenient = Judge{Limits: wasm.Limits{MemMB: 4096, IEEE: true}}

// JudgeOf returns the Judge that a manifest is.
func JudgeOf(file string, m *manifest.Manifest) Judge {
	return Judge{file, wasm.Limits{MemMB: m.MemMB, IEEE: m.IEEE}}
}

func wasmFaults(ctx context.Context, file string, image []byte, judges []Judge) (faults []Fault) {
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
