package manifest

import (
	"strings"
	"unicode/utf8"
)

// checkCharacters refuses UTF-16, and the control characters that TOML allows
// nowhere. Past it, a line ends in LF or CRLF and in nothing else.
func checkCharacters(f *faults) bool {
	text := f.text
	head := text[:min(len(text), 2)]
	if head == "\xff\xfe" || head == "\xfe\xff" || len(head) == 2 && strings.Count(head, "\x00") == 1 {
		f.errorf(0, "save it as UTF-8", "the file is in UTF-16, and TOML must be in UTF-8")
		return false
	}
	for i := range len(text) {
		switch c := text[i]; {
		case !isControl(c), c == '\n', strings.HasPrefix(text[i:], "\r\n"):
		case c == '\r':
			f.errorf(f.lineAt(i), "save the file with LF or CRLF line endings", "a carriage return with no line feed after it")
			return false
		default:
			f.errorf(f.lineAt(i), "delete it", "control character 0x%02x is not allowed in TOML", c)
			return false
		}
	}
	return true
}

// isControl reports whether TOML forbids c in a one-line string or a comment.
func isControl(c byte) bool { return c < ' ' && c != '\t' || c == 0x7f }

// checkEncoding gives f.text as valid UTF-8, with every offset unchanged. A
// comment in another encoding means nothing, so it is blanked and is only a
// departure. In a value or a directive the bytes would be a guess: an error.
func checkEncoding(comments []comment, f *faults) (code string, first departure, ok bool) {
	if utf8.ValidString(f.text) {
		return f.text, departure{}, true
	}
	text := []byte(f.text)
	for _, c := range comments {
		if _, _, isDirective := c.directive(); isDirective || utf8.ValidString(c.text) {
			continue
		}
		copy(text[c.start:], strings.Repeat(" ", len(c.text)))
		if first.line == 0 {
			first = departure{c.line, "a comment that is not in UTF-8"}
		}
	}
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			f.errorf(f.lineAt(i), "save the file as UTF-8", "byte 0x%02x is not UTF-8", text[i])
			return "", departure{}, false
		}
		i += size
	}
	return string(text), first, true
}
