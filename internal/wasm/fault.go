package wasm

import (
	"fmt"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// Kind names the rule that a Fault breaks.
type Kind string

// The rules.
const (
	Invalid Kind = "invalid" // not a module, or one with a feature that meshd lacks
	Export  Kind = "export"  // an export that meshd needs is missing or mistyped
	Import  Kind = "import"  // an import that meshd does not supply
	ABI     Kind = "abi"     // mesh_rt_abi does not return the ABI's number
	Limit   Kind = "limit"   // too much memory, or too many tables
	Float   Kind = "float"   // an f32 instruction that would not flush to zero
)

// A Fault is one reason to refuse an image.
type Fault struct {
	Kind        Kind
	Message     string
	Function    string     // Float: from the name section, else the exports, else "function 12"
	Instruction string     // Float: such as "f32.mul"
	Symbol      string     // Export: its name; Import: "module.name"
	Source      diag.Place // Float: the C line, if the module has DWARF line tables
}

func faultf(kind Kind, symbol, format string, args ...any) Fault {
	return Fault{Kind: kind, Symbol: symbol, Message: fmt.Sprintf(format, args...)}
}
