package manifest

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
)

// decode gives the TOML library one statement, which starts on line. The library
// does not say where a key stood, so this is how each entry gets its line; and
// since tables are refused, no statement depends on another.
func decode(statement string, line int, f *faults) (map[string]any, bool) {
	var decoded map[string]any
	// The line break in front keeps the library from skipping a byte-order mark.
	_, err := toml.Decode("\n"+statement, &decoded)
	if err == nil {
		return decoded, true
	}
	message := err.Error()
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		message = bad.Message
		line += strings.Count(statement[:min(max(bad.Position.Start-1, 0), len(statement))], "\n")
	}
	f.errorf(line, syntaxFix(statement), "bad TOML: %s", clip(message))
	return nil, false
}

// syntaxFix guesses at the slip behind a statement that is not TOML.
func syntaxFix(statement string) string {
	switch {
	case strings.ContainsAny(statement, "\u201c\u201d\u2018\u2019"):
		return `use straight quotes (") and not curly ones`
	case strings.ContainsAny(statement, "\u00a0\u200b\ufeff"):
		return "delete the invisible character (a no-break space, zero-width space or byte-order mark)"
	case strings.HasPrefix(statement, "//") || strings.HasPrefix(statement, ";"):
		return "start a comment with #"
	case strings.Count(statement, "[") > strings.Count(statement, "]"):
		return "close the list with ]"
	default:
		return `write key = value, with text in "double quotes"`
	}
}

// narrow turns a decoded statement into an entry, if the subset can hold it.
func narrow(decoded map[string]any, line int, f *faults) (entry, bool) {
	for key, wide := range decoded { // a statement has exactly one key at the top
		v, misfit := narrowValue(wide)
		switch {
		case misfit != "":
			f.errorf(line, subsetFix, "%s holds %s, which meshd cannot read", quote(key), misfit)
		case !isBareKey(key):
			f.errorf(line, "use only letters, digits, _ and - in a key", "meshd cannot read the key %s", quote(key))
		default:
			return entry{key: key, value: v}, true
		}
	}
	return entry{}, false
}

// narrowValue converts a value of the library's, or says what it is instead.
func narrowValue(wide any) (v value, misfit string) {
	switch w := wide.(type) {
	case bool:
		return value{kind: kindBool, truth: w}, ""
	case int64:
		if w < -math.MaxUint32 || w > math.MaxUint32 {
			return value{}, "an integer beyond 32 bits"
		}
		return value{kind: kindInt, number: float64(w)}, ""
	case float64:
		if math.IsInf(w, 0) || math.IsNaN(w) {
			return value{}, "a float that is not finite"
		}
		return value{kind: kindFloat, number: w}, ""
	case string:
		if needsEscape(w) {
			return value{}, "a string that needs an escape (for a quote, a backslash, a line break or a control character)"
		}
		return value{kind: kindString, text: w}, ""
	case []any:
		list := make([]string, len(w))
		for i, item := range w {
			text, ok := item.(string)
			if !ok {
				return value{}, "a list of something other than strings"
			}
			if _, misfit := narrowValue(text); misfit != "" {
				return value{}, misfit
			}
			list[i] = text
		}
		return value{kind: kindList, list: list}, ""
	case time.Time:
		return value{}, "a date or time"
	default:
		return value{}, "a table"
	}
}

// describeForm names what puts a statement outside the subset, given that the
// subset can hold its key and value.
func describeForm(statement string) string {
	switch {
	case statement[0] == '"' || statement[0] == '\'':
		return "a key in quotes"
	case strings.Contains(statement, `"""`) || strings.Contains(statement, "'''"):
		return "a string in triple quotes"
	case strings.Contains(statement, "\n"):
		return "a list over several lines"
	case strings.Contains(statement, `\`):
		return "an escape in a string"
	case strings.Contains(statement, "'"):
		return "a string in single quotes"
	default:
		return "a number in this form"
	}
}
