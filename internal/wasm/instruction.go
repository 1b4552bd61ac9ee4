package wasm

// An opcode is an instruction's first byte. For those under the prefix 0xfc it
// is 0xfc00 plus the number that follows.
type opcode uint16

const (
	opUnreachable opcode = 0x00
	opBlock       opcode = 0x02
	opLoop        opcode = 0x03
	opIf          opcode = 0x04
	opEnd         opcode = 0x0b
	opGlobalGet   opcode = 0x23
	opGlobalSet   opcode = 0x24
	opI32Const    opcode = 0x41
	opI64Const    opcode = 0x42
	opI64LtS      opcode = 0x53
	opI64Sub      opcode = 0x7d
	opI64ShrU     opcode = 0x88
	opI64ExtendU  opcode = 0xad
	opMemoryInit  opcode = 0xfc08
	opDataDrop    opcode = 0xfc09
	opMemoryCopy  opcode = 0xfc0a
	opMemoryFill  opcode = 0xfc0b
	opTableInit   opcode = 0xfc0c
	opElemDrop    opcode = 0xfc0d
	opTableCopy   opcode = 0xfc0e
	opTableGrow   opcode = 0xfc0f
	opTableSize   opcode = 0xfc10
	opTableFill   opcode = 0xfc11
)

// emptyBlock is the type of a block that takes and leaves nothing.
const emptyBlock = 0x40

// Features that meshd lacks, as messages name them.
const (
	simd       = "SIMD"
	threads    = "threads (atomics or shared memory)"
	exceptions = "exception handling"
)

// expression reads instructions up to the end that closes them.
func (r *reader) expression() {
	for depth := 1; depth > 0 && *r.err == nil; {
		switch r.instruction() {
		case opBlock, opLoop, opIf:
			depth++
		case opEnd:
			depth--
		}
	}
}

// instruction reads an opcode and passes over its immediates, whose bytes may
// look like any opcode.
func (r *reader) instruction() opcode {
	op := opcode(r.byte())
	switch op {
	case opUnreachable, 0x01, 0x05, opEnd, 0x0f, 0x1a, 0x1b, 0xd1: // nop, else, return, drop, select, ref.is_null
	case opBlock, opLoop, opIf:
		r.blockType()
	case 0x0c, 0x0d, 0x10, 0x12, 0xd2: // br, br_if, call, return_call, ref.func
		r.u32()
	case 0x20, 0x21, 0x22, opGlobalGet, opGlobalSet, 0x25, 0x26: // local.*, table.get, table.set
		r.u32()
	case 0x0e: // br_table
		for range r.vector() {
			r.u32()
		}
		r.u32()
	case 0x11, 0x13: // call_indirect, return_call_indirect
		r.u32()
		r.u32()
	case 0x1c: // select, with a type
		r.valueTypes()
	case 0x3f, 0x40: // memory.size, memory.grow
		r.memoryIndex()
	case opI32Const, opI64Const:
		r.skipSigned()
	case 0x43: // f32.const
		r.bytes(4)
	case 0x44: // f64.const
		r.bytes(8)
	case 0xd0: // ref.null
		r.referenceType()
	case 0xfc:
		return r.prefixed()
	case 0xfd:
		r.lacks(simd)
	case 0xfe:
		r.lacks(threads)
	case 0x06, 0x07, 0x08, 0x09, 0x0a, 0x18, 0x19, 0x1f:
		r.lacks(exceptions)
	default:
		switch {
		case 0x28 <= op && op <= 0x3e: // loads and stores
			if alignment := r.u32(); alignment >= 32 {
				r.failf("a load or store is over-aligned, or names a second memory")
			}
			r.u32()
		case op < 0x45 || op > 0xc4: // the numeric ones, between, have no immediates
			r.failf("the opcode %#x is unknown", op)
		}
	}
	return op
}

func (r *reader) prefixed() opcode {
	n := r.u32()
	if n > uint32(opTableFill&0xff) {
		r.failf("the opcode 0xfc %d is unknown", n)
		return opUnreachable
	}
	op := 0xfc00 | opcode(n)
	switch op { // those not listed are the saturating conversions
	case opMemoryInit:
		r.u32()
		r.memoryIndex()
	case opMemoryCopy:
		r.memoryIndex()
		r.memoryIndex()
	case opMemoryFill:
		r.memoryIndex()
	case opTableInit, opTableCopy:
		r.u32()
		r.u32()
	case opDataDrop, opElemDrop, opTableGrow, opTableSize, opTableFill:
		r.u32()
	}
	return op
}

func (r *reader) memoryIndex() {
	if r.u32() != 0 {
		r.lacks("a second memory")
	}
}

// blockType reads a signed number. A negative one is a single byte that names
// a value type or none; any other is the index of a function type.
func (r *reader) blockType() {
	switch b := r.peek(); {
	case b == emptyBlock:
		r.byte()
	case b&0xc0 == 0x40:
		r.valueType()
	default:
		r.u32()
	}
}
