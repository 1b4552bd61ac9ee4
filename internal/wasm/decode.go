package wasm

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"github.com/tetratelabs/wazero/api"
)

// Engines agree on these bounds (the WebAssembly JavaScript API lists them).
const (
	maxLocals = 50000 // in one function
	maxValues = 1000  // parameters, or results, of one function
)

// spareLocals is how many more locals than bytes of code a module may have. A
// few bytes can declare thousands, and wazero allocates for each; but a local
// that is used takes up code.
const spareLocals = 1 << 20

// decode reads every section to its end, so each count in a module that passes
// is backed by bytes.
func decode(image []byte) (*module, error) {
	switch {
	case len(image) == 0:
		return nil, errors.New("it is empty")
	case !bytes.HasPrefix(image, []byte(header)):
		return nil, errors.New("it does not start with the header of WebAssembly version 1")
	}
	m := &module{custom: map[string][]byte{}}
	r := newReader(image)
	r.pos = len(header)
	for due := sectionOrder; r.more(); {
		id := sectionID(r.byte())
		s := r.part()
		if id == customSection {
			name := s.name()
			m.custom[name] = s.rest()
			continue
		}
		i := slices.Index(due, id)
		if i < 0 {
			s.failf("section %d is unknown, repeated or out of order", id)
			break
		}
		due = due[i+1:]
		m.sections[id] = s.rest()
		m.readSection(id, &s)
		s.finish()
	}
	return m, *r.err
}

func (m *module) readSection(id sectionID, r *reader) {
	switch id {
	case startSection:
		m.start = new(r.u32())
	case dataCountSection:
		r.u32()
	case codeSection:
		m.readCode(r)
	default:
		for range r.vector() {
			m.readEntry(id, r)
		}
	}
}

func (m *module) readEntry(id sectionID, r *reader) {
	switch id {
	case typeSection:
		if r.byte() != 0x60 {
			r.failf("a type is not a function type")
		}
		m.types = append(m.types, signature{r.valueTypes(), r.valueTypes()})
	case importSection:
		m.readImport(r)
	case functionSection:
		m.functions = append(m.functions, r.u32())
	case tableSection:
		m.tables = append(m.tables, table{r.referenceType(), r.size()})
	case memorySection:
		if m.memories = append(m.memories, r.size()); len(m.memories) > 1 {
			r.lacks("a second memory")
		}
	case globalSection:
		m.readGlobalType(r)
		r.expression()
	case exportSection:
		m.exports = append(m.exports, export{r.name(), r.byte(), r.u32()})
	case elementSection:
		r.elementSegment()
	case dataSection:
		r.dataSegment()
	default:
		r.lacks(exceptions)
	}
}

func (m *module) readImport(r *reader) {
	im := imported{module: r.name(), name: r.name(), kind: r.byte()}
	switch im.kind {
	case api.ExternTypeFunc:
		im.typ = r.u32()
		m.functions = append(m.functions, im.typ)
	case api.ExternTypeTable:
		m.readEntry(tableSection, r)
	case api.ExternTypeMemory:
		m.readEntry(memorySection, r)
	case api.ExternTypeGlobal:
		m.readGlobalType(r)
	default:
		r.failf("an import is not a function, table, memory or global")
	}
	m.imports = append(m.imports, im)
}

func (m *module) readGlobalType(r *reader) {
	r.valueType()
	r.byte() // whether it is mutable
	m.globals++
}

func (m *module) readCode(r *reader) {
	base, section := r.pos, r.rest()
	localsLeft := int64(spareLocals + len(section))
	for range r.vector() {
		code := r.part()
		start := code.pos
		var locals int64
		for range code.vector() {
			locals += int64(code.u32())
			code.valueType()
		}
		if localsLeft -= locals; locals > maxLocals || localsLeft < 0 {
			code.failf("it declares too many locals")
		}
		m.bodies = append(m.bodies, body{
			localDecls: r.image[start:code.pos],
			locals:     uint32(locals),
			code:       reader{image: section, pos: code.pos - base, end: code.end - base, err: r.err},
		})
		code.expression()
		code.finish()
	}
}

func (r *reader) valueType() api.ValueType {
	switch t := r.peek(); t {
	case api.ValueTypeI32, api.ValueTypeI64, api.ValueTypeF32, api.ValueTypeF64:
		return r.byte()
	case valueTypeV128:
		r.lacks(simd)
		return t
	default:
		return r.referenceType()
	}
}

func (r *reader) referenceType() api.ValueType {
	t := r.byte()
	if t != valueTypeFuncref && t != api.ValueTypeExternref {
		r.failf("the type %#x is unknown, or not allowed here", t)
	}
	return t
}

func (r *reader) valueTypes() (types []api.ValueType) {
	for i := range r.vector() {
		if i == maxValues {
			r.failf("a function has more than %d parameters or results", maxValues)
		}
		types = append(types, r.valueType())
	}
	return types
}

func (r *reader) size() size {
	const hasMax, shared, wide = 1, 2, 4
	flags := r.byte()
	switch {
	case flags > hasMax|shared|wide:
		r.failf("a memory or table has the unknown flags %#x", flags)
	case flags&wide != 0:
		r.lacks("memory64")
	case flags&shared != 0:
		r.lacks(threads)
	case flags&hasMax != 0:
		return size{r.u32(), r.u32()}
	}
	return size{r.u32(), math.MaxUint32}
}

func (r *reader) elementSegment() {
	const inactive, explicit, expressions = 1, 2, 4
	flags := r.u32()
	if flags > inactive|explicit|expressions {
		r.failf("an element segment has the unknown flags %#x", flags)
	}
	if flags&inactive == 0 {
		if flags&explicit != 0 {
			r.u32() // the table
		}
		r.expression()
	}
	switch {
	case flags&(inactive|explicit) == 0: // implied to hold functions
	case flags&expressions != 0:
		r.referenceType()
	default:
		r.byte()
	}
	for range r.vector() {
		if flags&expressions != 0 {
			r.expression()
		} else {
			r.u32()
		}
	}
}

func (r *reader) dataSegment() {
	const active, passive, explicit = 0, 1, 2
	switch flags := r.u32(); flags {
	case explicit:
		r.memoryIndex()
		r.expression()
	case active:
		r.expression()
	case passive:
	default:
		r.failf("a data segment has the unknown flags %#x", flags)
	}
	r.part()
}
