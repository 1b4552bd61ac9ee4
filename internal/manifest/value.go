package manifest

import (
	"strconv"
	"strings"
)

// A kind is one of the types of value in meshd's subset. Kinds are bits, so that
// one kind also serves as the set that a key accepts.
type kind uint8

const (
	kindInt kind = 1 << iota
	kindFloat
	kindBool
	kindString
	kindList
)

// A value is one that meshd's subset can hold.
type value struct {
	kind   kind
	number float64 // exact for integers too, which the subset keeps to 32 bits
	truth  bool
	text   string
	list   []string
}

// String gives v as the subset writes it.
func (v value) String() string {
	switch v.kind {
	case kindBool:
		return strconv.FormatBool(v.truth)
	case kindString:
		return `"` + v.text + `"`
	case kindList:
		if len(v.list) == 0 {
			return "[]"
		}
		return `["` + strings.Join(v.list, `", "`) + `"]`
	}
	s := strconv.FormatFloat(v.number, 'f', -1, 64)
	if v.kind == kindFloat && !strings.Contains(s, ".") {
		s += ".0" // meshd knows a float by its point
	}
	return s
}
