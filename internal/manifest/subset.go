package manifest

import (
	"fmt"
	"strconv"
	"strings"
)

// subsetFix sums up what meshd reads.
const subsetFix = `meshd reads only key = value, where the value is a "string", a list of strings, a number, true or false`

// readSubset reads a statement that meshd and TOML both accept and agree on. It
// gives no reason for declining: the TOML library then has the last word.
func readSubset(statement string) (entry, bool) {
	key, text, found := strings.Cut(statement, "=")
	key, text = strings.TrimRight(key, " \t"), skipBlanks(text)
	if !found || !isBareKey(key) || text == "" {
		return entry{}, false
	}
	v, ok := readValue(text)
	return entry{key: key, value: v}, ok
}

func readValue(s string) (value, bool) {
	switch {
	case s == "true" || s == "false":
		return value{kind: kindBool, truth: s == "true"}, true
	case s[0] == '"':
		text, rest, ok := cutString(s)
		return value{kind: kindString, text: text}, ok && rest == ""
	case s[0] == '[':
		return readList(s)
	default:
		return readNumber(s)
	}
}

// cutString takes a "string" with no escape, and any blanks, off the front of s.
func cutString(s string) (text, rest string, ok bool) {
	s, opened := strings.CutPrefix(s, `"`)
	text, rest, closed := strings.Cut(s, `"`)
	return text, skipBlanks(rest), opened && closed && !needsEscape(text)
}

func readList(s string) (value, bool) {
	v := value{kind: kindList, list: make([]string, 0, strings.Count(s, ",")+1)}
	for s = skipBlanks(s[1:]); s != "]"; {
		item, rest, ok := cutString(s)
		rest, comma := strings.CutPrefix(rest, ",")
		if !ok || !comma && rest != "]" {
			return value{}, false
		}
		v.list, s = append(v.list, item), skipBlanks(rest)
	}
	return v, true
}

func readNumber(s string) (value, bool) {
	if strings.HasPrefix(s, "0x") {
		// With base 0, Go's rule for underscores is TOML's, but for "0x_".
		n, err := strconv.ParseUint(s, 0, 32)
		return value{kind: kindInt, number: float64(n)}, err == nil && s[2] != '_'
	}
	digits, negative := strings.CutPrefix(s, "-")
	whole, fraction, isFloat := strings.Cut(digits, ".")
	if len(whole) > 1 && whole[0] == '0' {
		return value{}, false
	}
	if isFloat {
		x, err := strconv.ParseFloat(s, 64)
		return value{kind: kindFloat, number: x}, err == nil && isDigits(whole) && isDigits(fraction)
	}
	n, err := strconv.ParseUint(whole, 0, 32)
	if negative {
		// To meshd "-0" is a negative, which most keys refuse.
		return value{kind: kindInt, number: -float64(n)}, err == nil && n != 0
	}
	return value{kind: kindInt, number: float64(n)}, err == nil
}

// write gives entries, and m's directives, in the subset.
func write(entries []entry, m *Manifest) []byte {
	out := []byte("# Rewritten into the subset of TOML that meshd reads.\n")
	if m.BuildOS != "" {
		out = fmt.Appendf(out, "# %s: %s\n", buildOS, m.BuildOS)
	}
	if len(m.HashAlso) > 0 {
		out = fmt.Appendf(out, "# %s:", hashAlso)
		for _, dir := range m.HashAlso {
			out = fmt.Appendf(out, " %s", dir.Path)
		}
		out = append(out, '\n')
	}
	for _, e := range entries {
		out = fmt.Appendf(out, "%s = %s\n", e.key, e.value)
	}
	return out
}

func skipBlanks(s string) string {
	for s != "" && (s[0] == ' ' || s[0] == '\t') {
		s = s[1:]
	}
	return s
}

func needsEscape(s string) bool {
	for i := range len(s) {
		if c := s[i]; c == '"' || c == '\\' || isControl(c) {
			return true
		}
	}
	return false
}

func isDigits(s string) bool {
	return madeOf(s, func(c byte) bool { return '0' <= c && c <= '9' })
}

func isBareKey(s string) bool {
	return madeOf(s, func(c byte) bool { return isNameByte(c) || c == '_' || 'A' <= c && c <= 'Z' })
}

func isNameByte(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' }

// madeOf reports whether s has bytes, and only such as are allowed.
func madeOf(s string, allowed func(byte) bool) bool {
	for i := range len(s) {
		if !allowed(s[i]) {
			return false
		}
	}
	return s != ""
}
