// Package toolchain is the one seam to other programs: LLVM, and upstream's sexc
// and mesh-ptx-link. A Toolchain turns a request for an image into Tasks, each
// with a description of all that could change its result. It neither schedules
// nor caches them.
package toolchain

import (
	"context"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A Toolchain plans the work that makes images. It is not safe for concurrent
// use, but its Tasks are.
type Toolchain interface {
	// Name says what it is, such as "LLVM 19.1.7". It holds no path.
	Name() string
	// Plan returns the Task whose result is the image. Work that two images
	// share is the same Task in both plans.
	Plan(ctx context.Context, r Request) (*Task, error)
}

// A Choice is a value of MESH_TOOLCHAIN.
type Choice string

// The choices of toolchain.
const (
	Auto       Choice = "auto"
	ChooseLLVM Choice = "llvm"
	ChooseSexc Choice = "sexc"
)

// Config is what the user has said about tools.
type Config struct {
	Choice   Choice
	LLVM     string // the folder of clang, or empty
	Sexc     string // a path or a name, or empty
	PTXLink  string // likewise
	Self     string // the path of this program
	Launcher string // a command to put in front of each compile, or empty
	Env      Env
}

// A Host is where tools are found and run.
type Host struct {
	Config
	Sources *snapshot.View // the workspace, in whose root tools run
	Tools   *snapshot.View
	Cache   *cache.Cache // remembers what tools say about themselves
	Scratch *atomicfile.TempDir
	Notify  func(diag.Diagnostic)
}

// Choose returns the Toolchain to use, and the reason.
func (h *Host) Choose(ctx context.Context) (tc Toolchain, why string, err error) {
	sexc := h.upstreamTool(h.Sexc, "sexc")
	switch {
	case h.Choice == ChooseLLVM:
		why = "MESH_TOOLCHAIN is llvm"
	case sexc == "" && h.Sexc != "":
		return nil, "", diag.Errorf("SEXC=%s: there is no such executable", h.Sexc).WithFix("correct SEXC, or unset it to build with LLVM alone")
	case sexc == "" && h.Choice == ChooseSexc:
		return nil, "", diag.Errorf("MESH_TOOLCHAIN is sexc, but sexc is neither beside this program nor on PATH").
			WithFix("set SEXC to its path, or unset MESH_TOOLCHAIN to build with LLVM alone")
	case sexc == "":
		why = "sexc is not installed"
	default:
		return &upstream{host: h, sexc: sexc}, "it is at " + sexc, nil
	}
	llvm, err := h.FindLLVM(ctx)
	if err != nil {
		return nil, why, err
	}
	return llvm, why, nil
}

// A Target is a machine to build for.
type Target struct {
	Kind   workspace.Kind
	Arch   string // for PTX
	Triple string // for an executable
}

// String names the Target in a step's name. The arch is left out, so that a step
// keeps its name when the arch changes, and can say that it did.
func (t Target) String() string {
	if t.Triple != "" && t.Triple != triple.Host() {
		return t.Triple
	}
	return t.Kind.Noun()
}

// A Request asks for one image.
type Request struct {
	Program   string
	Target    Target
	Workspace *workspace.Workspace
	Closure   workspace.Closure
	// Debug asks for line tables, to trace a fault to its source. A Toolchain
	// that cannot add them returns errors.ErrUnsupported.
	Debug bool
}

// A Task is one piece of work with one file as its result.
type Task struct {
	Name   string // such as "compile ptx packages/rt/src/rt.c"
	Label  string // what its result is called, as an input of another Task
	Cost   time.Duration
	Inputs []*Task
	// Description lists all that could change the result but the Inputs and the
	// Footprint. Without one, the Task must run every time.
	Description cache.Description
	Local       bool   // its result must not come from another machine
	Output      string // the result's file name; empty if it only passes or fails
	Run         func(ctx context.Context, job Job) (Outcome, error)
}

// A Job is one run of a Task.
type Job struct {
	Dir    string   // a new, empty folder, by its absolute path
	Inputs []string // the files that hold the results of the Task's Inputs
	Output string   // the file to write, in Dir
}

// An Outcome is what a Task leaves beside its result.
type Outcome struct {
	Log       string // what its tools printed: their warnings
	Footprint *cache.Footprint
}
