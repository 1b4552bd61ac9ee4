package e2e

// What the example's programs must answer, worked out in Go with no help from
// their C sources.

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"math/rand/v2"
)

const (
	exampleMainOp   = 0
	exampleInitOp   = 1
	exampleSecondOp = 3

	exampleChunk        = 4096
	exampleGenesisNonce = 2083236893
)

// An exampleCall has the layout of struct rt_call, so that a slice of them can
// be copied to a GPU as it is.
type exampleCall struct{ op, arg, result uint32 }

// An exampleProgram is an entry with both a PTX and a wasm image, and calls with
// their right results.
type exampleProgram struct {
	name  string
	calls []exampleCall
}

func examplePrograms() []exampleProgram {
	var hello, sha256d, ringdown []exampleCall
	for _, n := range []uint32{0, 1, 5, 1 << 31, exampleGenesisNonce, math.MaxUint32} {
		chunk := n / exampleChunk
		hello = append(hello, exampleCall{exampleMainOp, n, n*3 + 7})
		sha256d = append(sha256d,
			exampleCall{exampleMainOp, chunk, exampleBestNonce(chunk, 1)},
			exampleCall{exampleSecondOp, n, uint32(exampleScore(n) >> 32)})
	}
	for _, bits := range exampleFloats() {
		position, amplitude := exampleRingdown(exampleFlush, math.Float32frombits(bits))
		ringdown = append(ringdown,
			exampleCall{exampleMainOp, bits, math.Float32bits(position)},
			exampleCall{exampleSecondOp, bits, math.Float32bits(amplitude)})
	}
	return []exampleProgram{{"hello", hello}, {"hello-fast", hello}, {"sha256d", sha256d}, {"ringdown", ringdown}}
}

// exampleScore gives the top 64 bits of the hash of Bitcoin's first block, had
// it this nonce.
func exampleScore(nonce uint32) uint64 {
	const merkleRoot = "\x3b\xa3\xed\xfd\x7a\x7b\x12\xb2\x7a\xc7\x2c\x3e\x67\x76\x8f\x61" +
		"\x7f\xc8\x1b\xc3\x88\x8a\x51\x32\x3a\x9f\xb8\xaa\x4b\x1e\x5e\x4a"
	header := [80]byte{0: 1}
	copy(header[36:], merkleRoot)
	binary.LittleEndian.PutUint32(header[68:], 1231006505)
	binary.LittleEndian.PutUint32(header[72:], 0x1d00ffff)
	binary.LittleEndian.PutUint32(header[76:], nonce)
	once := sha256.Sum256(header[:])
	twice := sha256.Sum256(once[:])
	return binary.LittleEndian.Uint64(twice[24:])
}

func exampleBestNonce(firstChunk, chunks uint32) (best uint32) {
	lowest := uint64(math.MaxUint64)
	for i := range chunks * exampleChunk {
		nonce := firstChunk*exampleChunk + i
		if score := exampleScore(nonce); score < lowest {
			best, lowest = nonce, score
		}
	}
	return best
}

// An exampleMode is float arithmetic that passes every operand and result
// through a filter. The conversions keep Go from fusing two operations.
type exampleMode func(float32) float32

func (m exampleMode) add(a, b float32) float32 { return m(float32(m(a) + m(b))) }
func (m exampleMode) sub(a, b float32) float32 { return m(float32(m(a) - m(b))) }
func (m exampleMode) mul(a, b float32) float32 { return m(float32(m(a) * m(b))) }
func (m exampleMode) div(a, b float32) float32 { return m(float32(m(a) / m(b))) }
func (m exampleMode) sqrt(a float32) float32   { return m(float32(math.Sqrt(float64(m(a))))) }

// exampleFlush is the GPU's mode: it has no subnormals, and one NaN.
func exampleFlush(x float32) float32 {
	switch wide := float64(x); {
	case math.IsNaN(wide):
		return math.Float32frombits(0x7fffffff)
	case math.Abs(wide) < 0x1p-126:
		return float32(math.Copysign(0, wide))
	default:
		return x
	}
}

func exampleRingdown(m exampleMode, x float32) (position, amplitude float32) {
	var v float32
	for range 64 {
		v = m.div(m.sub(v, m.mul(0.3, x)), 1.2)
		x = m.add(x, v)
	}
	return x, m.sqrt(m.add(m.mul(x, x), m.div(m.mul(v, v), 0.3)))
}

// exampleEdgeFloats gives, in both signs, the bits of the floats at which the
// modes differ or a range ends.
func exampleEdgeFloats() []uint32 {
	edges := []uint32{
		0, 1, 0x00400000, 0x007fffff, // zero and subnormals
		0x00800000, 0x00800001, 0x00ffffff, 0x01000000, // the least normals
		0x1fffffff, 0x20000000, // about the root of the least normal
		0x3f000000, 0x3f7fffff, 0x3f800000, 0x3f800001, 0x40400000, 0x4b800000,
		0x7f7fffff, 0x7f800000, 0x7f800001, 0x7fc00000, // the greatest, infinity, NaNs
	}
	for _, bits := range edges {
		edges = append(edges, bits|1<<31)
	}
	return edges
}

// exampleFloats adds to the edges some floats of every exponent.
func exampleFloats() []uint32 {
	floats, random := exampleEdgeFloats(), rand.New(rand.NewPCG(1, 2))
	for exponent := range uint32(256) {
		for range 16 {
			floats = append(floats, random.Uint32()&^(0xff<<23)|exponent<<23)
		}
	}
	return floats
}
