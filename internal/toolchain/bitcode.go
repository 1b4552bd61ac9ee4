package toolchain

import (
	"bytes"
	"encoding/binary"
)

// bitcodeSymbols reads the symbol table that LLVM appends to bitcode for the
// sake of linkers. Asking llvm-nm would cost much of what knowing them saves.
// It reports false for a file without a table of the version that we know.
func bitcodeSymbols(bitcode []byte) (s symbols, ok bool) {
	const (
		namesBlock, tableBlock = 23, 25
		version                = 3
		symbolsAt, symbolSize  = 28, 24 // the header's offset and count of symbols; the size of each
		undefined, weak        = 1 << 3, 1 << 4
		common, global         = 1 << 5, 1 << 10
	)
	names, table := bitcodeBlob(bitcode, namesBlock), bitcodeBlob(bitcode, tableBlock)
	word := func(at uint64) uint64 { return uint64(binary.LittleEndian.Uint32(table[at:])) }
	if len(table) < symbolsAt+8 || word(0) != version {
		return s, false
	}
	first := word(symbolsAt)
	end := first + word(symbolsAt+4)*symbolSize
	if end > uint64(len(table)) {
		return s, false
	}
	for at := first; at < end; at += symbolSize {
		from, to, flags := word(at), word(at)+word(at+4), word(at+symbolSize-4)
		if to > uint64(len(names)) {
			return s, false
		}
		switch name := string(names[from:to]); {
		case flags&undefined != 0:
			s.uses = append(s.uses, name)
		case flags&global == 0:
		case flags&(weak|common) != 0:
			s.weak = append(s.weak, name)
		default:
			s.strong = append(s.strong, name)
		}
	}
	return s, true
}

// bitcodeBlob returns the bytes in the top-level block of that ID, if the block is
// one blob. Top-level blocks start on a word, with their ID and their length.
func bitcodeBlob(bitcode []byte, id uint32) []byte {
	rest, ok := bytes.CutPrefix(bitcode, []byte("BC\xc0\xde"))
	for ok && len(rest) >= 8 {
		head, size := binary.LittleEndian.Uint32(rest), 4*uint64(binary.LittleEndian.Uint32(rest[4:]))
		if head&3 != 1 || size > uint64(len(rest)-8) {
			break
		}
		if head>>2&0xff == id {
			return blobIn(rest[8 : 8+size])
		}
		rest = rest[8+size:]
	}
	return nil
}

// blobIn reads a block that defines one abbreviation, a code and a blob, and uses
// it once. That takes 24 fixed bits; then comes the length, five bits at a time
// with a sixth that says "more"; and the bytes start at the next word.
func blobIn(block []byte) []byte {
	if len(block) < 8 || !bytes.HasPrefix(block, []byte{0x12, 0x03, 0x94}) {
		return nil
	}
	bits, used, length := binary.LittleEndian.Uint64(block), 24, 0
	for shift, more := 0, true; more; shift, used = shift+5, used+6 {
		if used+6 > 64 {
			return nil
		}
		length, more = length|int(bits>>used&31)<<shift, bits>>used&32 != 0
	}
	if block = block[(used+31)/32*4:]; length > len(block) {
		return nil
	}
	return block[:length]
}
