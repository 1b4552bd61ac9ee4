package ptx

import (
	"fmt"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// A module is what the rules need to know once the text has gone by.
type module struct {
	whole    bool // read to its end with no Syntax fault
	targets  []target
	decls    []decl // every function, and the variables outside functions
	symbols  symbols
	files    map[uint64]string // the .file table
	findings []finding         // made while reading: Syntax and Float
}

// A target is one .target directive.
type target struct {
	line int
	text string // the arch and its options, joined by ", "
}

// A decl declares one function, variable or parameter.
type decl struct {
	line    int
	name    string
	linkage string // one of linkages, or ""
	kind    string // ".entry", ".func", or one of spaces
	defined bool   // it has a body or storage
	params  []decl
	typ     string // such as ".u32"
	count   uint64 // elements, over all dimensions and vector lanes
	array   bool
	value   string // the initialiser, if that is a lone number
}

func (d decl) isFunction() bool { return d.kind == ".entry" || d.kind == ".func" }

func (d decl) isExported() bool { return d.linkage != "" && d.linkage != ".extern" }

// A loc is a .loc directive. Its file is only a number, because LLVM writes
// the .file table after the code.
type loc struct {
	set        bool
	file, line uint64
}

// A finding is a Fault whose Source is still to be looked up.
type finding struct {
	Fault
	loc loc
}

func findingf(kind Kind, line int, format string, args ...any) finding {
	return finding{Fault: Fault{Kind: kind, Line: line, Reason: fmt.Sprintf(format, args...)}}
}

func (m *module) locate(f finding) Fault {
	if file, ok := m.files[f.loc.file]; ok && f.loc.set {
		f.Source = diag.Place{File: file, Line: int(f.loc.line)}
	}
	return f.Fault
}
