package ptx

import "github.com/meshbuildprograms/mesh-build-programs/internal/diag"

// Kind names the rule that a Fault breaks.
type Kind string

// The rules.
const (
	Syntax Kind = "syntax" // the text is not PTX, or is not whole
	Target Kind = "target" // .target is not exactly the arch
	Entry  Kind = "entry"  // mesh_main is not the kernel that meshd launches
	ABI    Kind = "abi"    // MESH_RT_ABI is not the value that meshd reads
	Export Kind = "export" // something else is visible
	Extern Kind = "extern" // a symbol is used that nothing will define
	Float  Kind = "float"  // an instruction leaves the cluster's float mode
)

// The Reason of a Float fault. Users' scripts match these strings.
const (
	ReasonNarrow     = "16-bit / 8-bit float"
	ReasonApprox     = ".approx"
	ReasonFull       = "div.full"
	ReasonFused      = "fused multiply-add"
	ReasonNoRounding = "no .rn (ptxas may fuse it, per arch)"
	ReasonNoFTZ      = "f32 without .ftz"
	ReasonConvert    = "f32 convert without .ftz"
	ReasonNoRule     = "float instruction with no rule (approximate or not covered)"
)

// A Fault is one reason to refuse an image.
type Fault struct {
	Kind        Kind
	Line        int        // in the PTX, from 1; 0 stands for the whole file
	Reason      string     // Float: one of the Reason constants; else a whole message
	Instruction string     // Float: the statement, white space folded and comments dropped
	Function    string     // the PTX function that holds Line, if one does
	Symbol      string     // Export, Extern
	Callers     []string   // Extern: each function that uses Symbol, or variable that holds its address
	Source      diag.Place // the C line behind Line, if the image has .loc and .file
}
