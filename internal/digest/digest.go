// Package digest names content by its SHA-256.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
)

// A Sum is the SHA-256 of some content. The zero Sum stands for none.
type Sum [sha256.Size]byte

// Of hashes data.
func Of(data []byte) Sum { return sha256.Sum256(data) }

// OfStrings hashes a list. Each string is preceded by its length, so that two
// lists never share a Sum.
func OfStrings(list ...string) Sum {
	var text []byte
	for _, s := range list {
		text = append(append(strconv.AppendInt(text, int64(len(s)), 10), ':'), s...)
	}
	return Of(text)
}

// OfReader hashes what is left in r.
func OfReader(r io.Reader) (Sum, error) {
	h := sha256.New()
	_, err := io.Copy(h, r)
	return Sum(h.Sum(nil)), err
}

// String gives 64 lower-case hex digits.
func (s Sum) String() string { return hex.EncodeToString(s[:]) }

// MarshalText gives the same as String.
func (s Sum) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Sum) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return fmt.Errorf("%q is not a SHA-256", text)
	}
	_, err := hex.Decode(s[:], text)
	return err
}
