package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal colours.
const (
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "1;36"
)

func paint(on bool, colour, text string) string {
	if !on {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// line escapes whatever in text a terminal would obey rather than show: names
// and messages come from the workspace.
func line(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1, size == 1 && r != '\t' && unicode.IsControl(r):
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case size > 1 && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// block is line for several lines, each of which it ends.
func block(text string) string {
	var b strings.Builder
	for l := range strings.Lines(text) {
		b.WriteString(line(strings.TrimRight(l, "\r\n")) + "\n")
	}
	return b.String()
}

// Count gives "1 step" or "2 steps".
func Count(n int, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "ry"); ok && n != 1 {
		return fmt.Sprintf("%d %sries", n, stem)
	} else if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Size gives a number of bytes in round figures.
func Size(bytes int64) string {
	value, units := float64(bytes), []string{"KiB", "MiB", "GiB", "TiB"}
	if bytes < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	for value /= 1024; value >= 1024 && len(units) > 1; value /= 1024 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// Print writes fixed text of our own, such as the help.
func Print(w io.Writer, text string) { _, _ = io.WriteString(w, text) }
