package wasm

import "encoding/binary"

func appendU32(b []byte, n uint32) []byte { return binary.AppendUvarint(b, uint64(n)) }

// appendPart appends the length of part, and part.
func appendPart(b, part []byte) []byte { return append(appendU32(b, uint32(len(part))), part...) }

// extend returns a section that is a vector, or an absent one, with more entries.
func extend(section []byte, entries ...[]byte) []byte {
	count, n := binary.Uvarint(section)
	out := append(appendU32(nil, uint32(count)+uint32(len(entries))), section[n:]...)
	for _, entry := range entries {
		out = append(out, entry...)
	}
	return out
}

// encode makes an image of the sections.
func (s sections) encode() []byte {
	image := []byte(header)
	for _, id := range sectionOrder {
		if s[id] != nil {
			image = appendPart(append(image, byte(id)), s[id])
		}
	}
	return image
}

func (e export) encode() []byte {
	return appendU32(append(appendPart(nil, []byte(e.name)), e.kind), e.index)
}

// encode is for the import of a function.
func (im imported) encode() []byte {
	names := appendPart(appendPart(nil, []byte(im.module)), []byte(im.name))
	return appendU32(append(names, im.kind), im.typ)
}

// fixedWidth gives n, below 2^34, as a signed LEB128 number of five bytes, which
// leaves room to write another in its place.
func fixedWidth(n uint64) []byte {
	return []byte{byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n>>21) | 0x80, byte(n>>28) & 0x3f}
}
