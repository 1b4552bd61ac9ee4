package toolchain

import (
	"os"
	"strings"
)

// readDepfile returns the prerequisites of the first rule of a Makefile that
// clang or lld wrote.
func readDepfile(file string) ([]string, error) {
	text, err := os.ReadFile(file)
	return parseDepfile(string(text)), err
}

// parseDepfile undoes the tools' escapes: a backslash before a space or "#", and
// "$$". A name that they cannot spell, one with a newline say, comes out as a file
// that does not exist, and the cache then declines to keep the result.
func parseDepfile(text string) (files []string) {
	_, text, _ = strings.Cut(text, ": ")
	var name []byte
	flush := func() {
		if len(name) > 0 {
			files, name = append(files, string(name)), name[:0]
		}
	}
	for i := 0; i < len(text) && text[i] != '\n'; i++ {
		switch pair := text[i:min(i+2, len(text))]; {
		case pair == `\ ` || pair == `\#` || pair == "$$":
			i++
			name = append(name, text[i])
		case pair == "\\\n":
			i++
			flush()
		case text[i] == ' ':
			flush()
		default:
			name = append(name, text[i])
		}
	}
	flush()
	return files
}
