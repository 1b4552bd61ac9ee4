package wasm

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"unicode/utf8"
)

// A reader walks part of an image. Its first failure is kept, shared with the
// readers of its parts, and empties them all, so callers check once at the end.
type reader struct {
	image    []byte
	pos, end int
	err      *error
}

func newReader(image []byte) reader {
	return reader{image: image, end: len(image), err: new(error)}
}

func (r *reader) failf(format string, args ...any) {
	if *r.err == nil {
		*r.err = fmt.Errorf("%s (at byte %#x)", fmt.Sprintf(format, args...), r.pos)
	}
}

// lacks fails for a feature of WebAssembly that meshd has turned off.
func (r *reader) lacks(feature string) { r.failf("it uses %s, which meshd lacks", feature) }

// rest gives the unread bytes.
func (r *reader) rest() []byte {
	if *r.err != nil {
		return nil
	}
	return r.image[r.pos:r.end]
}

func (r *reader) more() bool { return len(r.rest()) > 0 }

// finish fails unless all was read.
func (r *reader) finish() {
	if r.more() {
		r.failf("a section or function is longer than its contents")
	}
}

func (r *reader) bytes(n uint32) []byte {
	rest := r.rest()
	if uint64(n) > uint64(len(rest)) {
		r.failf("it is cut off")
		return nil
	}
	r.pos += int(n)
	return rest[:n]
}

func (r *reader) byte() byte {
	if b := r.bytes(1); b != nil {
		return b[0]
	}
	return 0
}

func (r *reader) peek() byte {
	if rest := r.rest(); len(rest) > 0 {
		return rest[0]
	}
	return 0
}

// u32 reads an unsigned LEB128 number, which Go calls a uvarint.
func (r *reader) u32() uint32 {
	v, n := binary.Uvarint(r.rest())
	switch {
	case n == 0:
		r.failf("it is cut off")
	case n < 0 || n > binary.MaxVarintLen32 || v > math.MaxUint32:
		r.failf("a number is too long")
	default:
		r.pos += n
		return uint32(v)
	}
	return 0
}

// skipSigned passes over a signed LEB128 number.
func (r *reader) skipSigned() {
	for more := true; more; {
		more = r.byte()&0x80 != 0
	}
}

// part reads a length, and returns a reader of that many bytes.
func (r *reader) part() reader {
	n := len(r.bytes(r.u32()))
	return reader{image: r.image, pos: r.pos - n, end: r.pos, err: r.err}
}

func (r *reader) name() string {
	text := r.bytes(r.u32())
	if !utf8.Valid(text) {
		r.failf("a name is not UTF-8")
	}
	return string(text)
}

// vector reads a count, then yields that many indices or until a failure. Every
// element takes a byte or more, so a false count soon fails.
func (r *reader) vector() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := range r.u32() {
			if *r.err != nil || !yield(i) {
				return
			}
		}
	}
}
