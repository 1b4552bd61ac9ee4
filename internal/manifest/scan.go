package manifest

import "strings"

// maxDepth is the deepest nesting of brackets, braces and dotted keys that the
// TOML library is shown: its time and memory grow with the square of the depth.
const maxDepth = 32

// blanks are TOML's white space, with the first half of a CRLF.
const blanks = " \t\r"

// A statement is a `key = value` or a table's header, as offsets in the text.
// It ends at the first comment or line break outside its strings and brackets.
type statement struct{ start, end, line int }

// A comment runs from its # to the end of the line.
type comment struct {
	text        string
	start, line int
	flush       bool // its # is the first byte of the line
}

// scan cuts f.text into statements and comments, and enforces maxDepth. It knows
// only enough TOML to tell where strings end, and leaves bad syntax to the
// readers.
func scan(f *faults) (statements []statement, comments []comment, ok bool) {
	text := f.text
	statements = make([]statement, 0, 24)
	var (
		line    = 1
		current statement // its line is 0 between statements
		depth   int
		open    = make([]int, 0, maxDepth+1) // the depth just inside each open bracket
	)
	finish := func(end int) {
		if current.line != 0 {
			statements = append(statements, statement{current.start, end, current.line})
		}
		current, depth = statement{}, 0
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if (c == '\n' || c == '#') && len(open) == 0 {
			finish(i)
		}
		switch c {
		case ' ', '\t', '\r':
			continue
		case '\n':
			line++
			continue
		case '#':
			rest, _, _ := strings.Cut(text[i:], "\n")
			comments = append(comments, comment{strings.TrimRight(rest, blanks), i, line, i == 0 || text[i-1] == '\n'})
			i += len(rest) - 1
			continue
		}
		if current.line == 0 {
			current = statement{start: i, line: line}
		}
		switch c {
		case '"', '\'':
			n := stringLength(text[i:])
			line += strings.Count(text[i:i+n], "\n")
			i += n - 1
		case '.':
			depth++
		case '[', '{':
			depth++
			open = append(open, depth)
		case ',':
			if len(open) > 0 {
				depth = open[len(open)-1]
			}
		case ']', '}':
			if len(open) > 0 {
				depth, open = open[len(open)-1]-1, open[:len(open)-1]
			}
		}
		if depth > maxDepth {
			f.errorf(line, subsetFix, "the nesting is over the limit of %d levels", maxDepth)
			return nil, nil, false
		}
	}
	finish(len(text))
	return statements, comments, true
}

// stringLength gives the length of the string that opens s, quotes included. An
// unclosed one runs to the end of its line or, if it is multi-line, of s.
func stringLength(s string) int {
	mark, closer := s[0], s[:1]
	if strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, "'''") {
		closer = s[:3]
	}
	multiline := len(closer) == 3
	for i := len(closer); i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n' && !multiline:
			return i
		case c == '\\' && mark == '"' && i+1 < len(s) && s[i+1] != '\n':
			i++
		case c == mark && !multiline:
			return i + 1
		case c == mark && strings.HasPrefix(s[i:], closer):
			// Quotes that touch the closing three are part of the string.
			return len(s) - len(strings.TrimLeft(s[i:], closer))
		}
	}
	return len(s)
}
