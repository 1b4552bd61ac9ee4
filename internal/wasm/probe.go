package wasm

import (
	"slices"
	"strconv"

	"github.com/tetratelabs/wazero/api"
)

const (
	// fuel is how many steps a probe may take. That is ample for constructors,
	// and a fraction of a second in the interpreter. A time limit would fail a
	// good image on a busy machine.
	fuel = 10_000_000

	// probeTableSize bounds a probe's tables, which wazero allocates whole.
	probeTableSize = 1 << 20

	// No C name can clash with these exports of a probe.
	fuelExport  = "probe fuel"
	startExport = "probe start"
)

// canProbe reports whether stubs can stand in for all of m's imports, and its
// tables are few enough to allocate.
func (m *module) canProbe() bool {
	return len(m.tables) <= maxTables &&
		!slices.ContainsFunc(m.imports, func(im imported) bool { return im.kind != api.ExternTypeFunc })
}

// probe rewrites a valid module into one that is safe to run. Its code burns
// fuel and traps when there is none. Its start function is an export, so that
// the fuel can be read after that traps too. Its imports are named by their
// index, so that each can have a stub of its type.
func (m *module) probe() []byte {
	s := m.sections
	tank := meter{fuel: m.globals, length: m.globals + 1}

	const mutable = 1
	s[globalSection] = extend(s[globalSection],
		slices.Concat([]byte{api.ValueTypeI64, mutable, byte(opI64Const)}, fixedWidth(fuel), []byte{byte(opEnd)}),
		[]byte{api.ValueTypeI32, mutable, byte(opI32Const), 0, byte(opEnd)})

	exports := [][]byte{export{fuelExport, api.ExternTypeGlobal, tank.fuel}.encode()}
	if m.start != nil {
		exports = append(exports, export{startExport, api.ExternTypeFunc, *m.start}.encode())
	}
	s[exportSection], s[startSection] = extend(s[exportSection], exports...), nil

	var imports, tables, bodies [][]byte
	for i, im := range m.imports {
		imports = append(imports, imported{hostModule, strconv.Itoa(i), im.kind, im.typ}.encode())
	}
	for _, t := range m.tables {
		const hasMax = 1
		tables = append(tables, appendU32(appendU32([]byte{t.element, hasMax}, min(t.min, probeTableSize)), min(t.max, probeTableSize)))
	}
	for _, b := range m.bodies {
		bodies = append(bodies, appendPart(nil, tank.rewrite(b)))
	}
	s[importSection], s[tableSection], s[codeSection] = extend(nil, imports...), extend(nil, tables...), extend(nil, bodies...)
	return s.encode()
}

// A meter writes the code that burns fuel. Its fields are indices of globals.
type meter struct {
	fuel   uint32
	length uint32 // holds a bulk instruction's length while that is paid for
}

// A toll is paid at the head of a function or a loop. Only a loop runs code
// again, so one step for each instruction inside it, inner loops aside, pays
// for a whole pass.
type toll struct {
	at    int // where its amount is in the rewritten code
	steps uint64
	depth int // of the blocks open inside it
}

func (t meter) rewrite(b body) []byte {
	out := slices.Clone(b.localDecls)
	var tolls []toll
	open := func(steps uint64) {
		out = append(appendU32(append(out, byte(opGlobalGet)), t.fuel), byte(opI64Const))
		tolls = append(tolls, toll{at: len(out), steps: steps})
		out = t.burn(append(out, fixedWidth(0)...))
	}
	open(uint64(b.locals)) // which bounds the stack too
	for code := b.code; code.more(); {
		start := code.pos
		op := code.instruction()
		switch op {
		case opMemoryInit, opMemoryCopy, opMemoryFill, opTableInit, opTableCopy, opTableGrow, opTableFill:
			out = t.payForLength(out)
		}
		out = append(out, code.image[start:code.pos]...)
		current := &tolls[len(tolls)-1]
		current.steps++
		switch {
		case op == opLoop:
			open(0)
		case op == opBlock || op == opIf:
			current.depth++
		case op == opEnd && current.depth > 0:
			current.depth--
		case op == opEnd:
			copy(out[current.at:], fixedWidth(current.steps))
			tolls = tolls[:len(tolls)-1]
		}
	}
	return out
}

// payForLength appends code that burns a step for each 16 of the i32 on top of
// the stack, and leaves that there.
func (t meter) payForLength(out []byte) []byte {
	out = appendU32(append(out, byte(opGlobalSet)), t.length)
	out = appendU32(append(out, byte(opGlobalGet)), t.fuel)
	out = appendU32(append(out, byte(opGlobalGet)), t.length)
	out = t.burn(append(out, byte(opI64ExtendU), byte(opI64Const), 4, byte(opI64ShrU)))
	return appendU32(append(out, byte(opGlobalGet)), t.length)
}

// burn appends code that takes the fuel and an amount off the stack, stores the
// difference, and traps if that is negative.
func (t meter) burn(out []byte) []byte {
	out = appendU32(append(out, byte(opI64Sub), byte(opGlobalSet)), t.fuel)
	out = appendU32(append(out, byte(opGlobalGet)), t.fuel)
	return append(out, byte(opI64Const), 0, byte(opI64LtS), byte(opIf), emptyBlock, byte(opUnreachable), byte(opEnd))
}
