package wasm

import (
	"slices"
	"strings"

	"github.com/tetratelabs/wazero/api"
)

const header = "\x00asm\x01\x00\x00\x00"

// A sectionID says what a section holds.
type sectionID byte

const (
	customSection sectionID = iota
	typeSection
	importSection
	functionSection
	tableSection
	memorySection
	globalSection
	exportSection
	startSection
	elementSection
	codeSection
	dataSection
	dataCountSection
	tagSection
)

// sectionOrder is the order that a module's sections must come in.
var sectionOrder = []sectionID{
	typeSection, importSection, functionSection, tableSection, memorySection, tagSection, globalSection,
	exportSection, startSection, elementSection, dataCountSection, codeSection, dataSection,
}

// sections holds the contents of a module's standard sections, by sectionID. An
// absent one is nil.
type sections [tagSection + 1][]byte

// A module is what the rules need to know of an image. Its indices are in range
// only once it has passed validate.
type module struct {
	sections  sections
	custom    map[string][]byte
	types     []signature
	imports   []imported
	exports   []export
	functions []uint32 // the type of each function, the imported ones first
	bodies    []body   // of the last len(bodies) functions
	tables    []table
	memories  []size // in pages
	globals   uint32 // how many
	start     *uint32
}

type imported struct {
	module, name string
	kind         api.ExternType
	typ          uint32 // of a function
}

type export struct {
	name  string
	kind  api.ExternType
	index uint32
}

type table struct {
	element api.ValueType
	size
}

// A size is the initial and the greatest size of a table or a memory.
type size struct{ min, max uint32 }

// A body is the code of one function.
type body struct {
	localDecls []byte
	locals     uint32 // how many they declare
	code       reader // its positions count from the start of the code section
}

func (m *module) export(name string) (export, bool) {
	i := slices.IndexFunc(m.exports, func(e export) bool { return e.name == name })
	if i < 0 {
		return export{}, false
	}
	return m.exports[i], true
}

func (m *module) signatureOf(function uint32) signature { return m.types[m.functions[function]] }

// A signature is a function's type.
type signature struct{ params, results []api.ValueType }

// String gives such as "(i32, i32) -> i32", or "()".
func (s signature) String() string {
	text := "(" + typeNames(s.params) + ")"
	if len(s.results) > 0 {
		text += " -> " + typeNames(s.results)
	}
	return text
}

// The value types that package api has no constant for.
const (
	valueTypeFuncref api.ValueType = 0x70
	valueTypeV128    api.ValueType = 0x7b
)

func typeNames(types []api.ValueType) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = api.ValueTypeName(t)
		if t == valueTypeFuncref {
			names[i] = "funcref"
		}
	}
	return strings.Join(names, ", ")
}
