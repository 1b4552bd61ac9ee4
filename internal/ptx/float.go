package ptx

import "regexp"

// A modifier is a set of the facts about ".name" suffixes that the float rules
// ask for.
type modifier uint16

const (
	integer modifier = 1 << iota
	narrow
	f32
	f64
	approx
	full
	rn
	ftz

	floatType = narrow | f32 | f64
	anyType   = integer | floatType
)

var (
	integerType = regexp.MustCompile(`^\.[bsu]\d+(x\d+)?$`)

	// narrowType goes by the shape of a name, so that it knows the types of PTX
	// versions to come. It must not match prmt's .f4e, nor .kind::i8.
	narrowType = regexp.MustCompile(`^\.(\w+::)?(b?f16|b?f8|tf32|u?e\d+m\d+|s\d+f\d+|((mx|nv)?f[468])+)(x\d+)?$`)
)

// A modifierCache spares the patterns all but the first sight of a modifier.
type modifierCache map[string]modifier

func (c modifierCache) classify(text []byte) modifier {
	// The commonest cases are settled without the map.
	switch string(text) {
	case ".b32", ".b64", ".s32", ".s64", ".u32", ".u64":
		return integer
	case ".f32", ".f32x2":
		return f32
	case ".f64":
		return f64
	case ".approx":
		return approx
	case ".full":
		return full
	case ".rn":
		return rn
	case ".ftz":
		return ftz
	}
	m, ok := c[string(text)]
	if !ok {
		if narrowType.Match(text) {
			m = narrow
		} else if integerType.Match(text) {
			m = integer
		}
		c[string(text)] = m
	}
	return m
}

// modifiers sums up one instruction's modifiers.
type modifiers struct {
	all      modifier
	to, from modifier // the first two types, which for cvt are in this order
}

func (m *modifiers) add(mod modifier) {
	m.all |= mod
	if m.to == 0 {
		m.to = mod & anyType
	} else if m.from == 0 {
		m.from = mod & anyType
	}
}

func (m *modifiers) has(mod modifier) bool { return m.all&mod != 0 }

// verdict says why an instruction leaves the cluster's float mode, which is
// flush-to-zero, correctly rounded and unfused. It is "" for one that does not.
func (m *modifiers) verdict(opcode []byte) string {
	switch {
	case !m.has(floatType):
		return ""
	case m.has(narrow):
		return ReasonNarrow
	case m.has(approx):
		return ReasonApprox
	case m.has(full):
		return ReasonFull
	}
	switch string(opcode) {
	case "fma", "mad":
		return ReasonFused
	case "add", "sub", "mul", "div", "rcp", "sqrt":
		if !m.has(rn) {
			return ReasonNoRounding
		}
		fallthrough
	case "abs", "neg", "min", "max", "setp", "set", "slct":
		if m.has(f32) && !m.has(ftz) {
			return ReasonNoFTZ
		}
	case "cvt":
		if (m.from == f32 || m.from == f64 && m.to == f32) && !m.has(ftz) {
			return ReasonConvert
		}
	case "selp", "copysign", "testp", "mov", "ld", "ldu", "st":
	default:
		return ReasonNoRule
	}
	return ""
}
