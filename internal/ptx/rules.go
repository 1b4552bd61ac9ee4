package ptx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// What meshd looks up in an image.
const (
	entryName  = "mesh_main"
	abiName    = "MESH_RT_ABI"
	abiVersion = 6
)

// driverFunctions are defined by the CUDA driver when it loads an image.
var driverFunctions = []string{"vprintf", "malloc", "free", "__assertfail"}

// missing is the finding for something that the image lacks, if it was read to
// its end.
func (m *module) missing(kind Kind, format string, args ...any) []finding {
	if !m.whole {
		return nil
	}
	return []finding{findingf(kind, 0, format, args...)}
}

func (m *module) checkTarget(arch string) (found []finding) {
	if len(m.targets) == 0 {
		return m.missing(Target, "the image has no .target; it must be exactly %s", arch)
	}
	for _, t := range m.targets {
		if t.text != arch {
			found = append(found, findingf(Target, t.line, ".target is %q; it must be exactly %s", t.text, arch))
		}
	}
	return found
}

// checkDefinition judges the one definition that name must have. flaw says
// what is wrong with it, or "".
func (m *module) checkDefinition(kind Kind, name, want string, flaw func(decl) string) (found []finding) {
	seen := false
	for _, d := range m.decls {
		if d.name != name || !d.defined {
			continue
		}
		if seen {
			found = append(found, findingf(kind, d.line, "%s is defined more than once", name))
		} else if text := flaw(d); text != "" {
			found = append(found, findingf(kind, d.line, "%s %s", name, text))
		}
		seen = true
	}
	if !seen {
		return m.missing(kind, "the image does not define %s, %s", name, want)
	}
	return found
}

func (m *module) checkEntry() []finding {
	return m.checkDefinition(Entry, entryName, "the .visible .entry that meshd launches", func(d decl) string {
		switch {
		case d.kind != ".entry":
			return fmt.Sprintf("is a %s; it must be a kernel (.visible .entry)", d.kind)
		case d.linkage != ".visible":
			return "is not .visible"
		case len(d.params) != 2 || d.params[0].integerBits() != 64 || d.params[1].integerBits() != 32:
			types := make([]string, len(d.params))
			for i, param := range d.params {
				types[i] = param.typeName()
			}
			return fmt.Sprintf("takes (%s); it must take a 64-bit and a 32-bit parameter (.u64, .u32)", strings.Join(types, ", "))
		}
		return ""
	})
}

func (m *module) checkABI() []finding {
	want := fmt.Sprintf("a .visible .global .u32 equal to %d", abiVersion)
	return m.checkDefinition(ABI, abiName, want, func(d decl) string {
		value, known := parseInteger(d.value)
		switch {
		case d.kind != ".global" || d.typ != ".u32" || d.array:
			return fmt.Sprintf("is a %s; it must be %s", strings.TrimSpace(d.kind+" "+d.typeName()), want)
		case d.linkage != ".visible":
			return "is not .visible"
		case !known:
			return fmt.Sprintf("is not set to a number; meshd needs %d", abiVersion)
		case value != abiVersion:
			return fmt.Sprintf("is %d; meshd needs %d", value, abiVersion)
		}
		return ""
	})
}

func (m *module) checkExports() (found []finding) {
	judged := map[string]bool{entryName: true, abiName: true}
	for _, d := range m.decls {
		if !d.isExported() || judged[d.name] {
			continue
		}
		judged[d.name] = true
		f := findingf(Export, d.line, "%s is exported (%s %s); only %s and %s may be", d.name, d.linkage, d.kind, entryName, abiName)
		f.Symbol = d.name
		found = append(found, f)
	}
	return found
}

// checkExterns finds what is used and never defined. That covers a function
// declared ahead whose body was lost, as well as an .extern one.
func (m *module) checkExterns() (found []finding) {
	if !m.whole {
		return nil
	}
	for _, sym := range m.symbols.used {
		if sym.defined || !sym.variable && slices.Contains(driverFunctions, sym.name) {
			continue
		}
		what := "function"
		if sym.variable {
			what = "variable"
		}
		f := findingf(Extern, sym.first.line, "undefined %s %s, used by %s", what, sym.name, listSome(sym.users))
		f.Symbol, f.Callers, f.Function, f.loc = sym.name, sym.users, sym.first.function, sym.first.loc
		found = append(found, f)
	}
	return found
}

func listSome(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// integerBits gives the size of a parameter, or 0 if it holds no integers.
func (d decl) integerBits() uint64 {
	if !integerType.MatchString(d.typ) {
		return 0
	}
	bits, _ := strconv.ParseUint(d.typ[len(".u"):], 10, 8) // 0 for a packed type
	return bits * d.count
}

func (d decl) typeName() string {
	if d.array {
		return fmt.Sprintf("%s[%d]", d.typ, d.count)
	}
	return d.typ
}
