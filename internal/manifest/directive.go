package manifest

import (
	"fmt"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// The names of the directives.
const (
	buildOS  = "build-os"
	hashAlso = "hash-also"
)

// directive reads c as a directive. Only the exact form counts, since that is
// all the C tool sees and the two must agree on source.hash.
func (c comment) directive() (name, argument string, ok bool) {
	if rest, spaced := strings.CutPrefix(c.text, "# "); c.flush && spaced {
		for _, name := range [...]string{buildOS, hashAlso} {
			if after, ok := strings.CutPrefix(rest, name); ok && strings.HasPrefix(after, ":") {
				return name, skipBlanks(after[1:]), true
			}
		}
	}
	return "", "", false
}

// directives reads the directives among comments, and warns of near misses.
func directives(comments []comment, f *faults) (system string, dirs []Dir) {
	systemLine := 0
	for _, c := range comments {
		name, argument, ok := c.directive()
		switch {
		case !ok:
			warnNearMiss(c, f)
		case argument == "":
			f.warnf(c.line, "write "+spelling(name, "")+", or delete the line", "%s has no value, so it does nothing", name)
		case name == hashAlso:
			for path := range strings.FieldsFuncSeq(argument, func(r rune) bool { return r == ' ' || r == '\t' }) {
				dirs = append(dirs, Dir{path, c.line})
			}
		case systemLine != 0:
			f.warnf(c.line, "keep one of the two", "repeated %s: only the one on line %d counts", buildOS, systemLine)
		default:
			system, systemLine = argument, c.line
			if meant := meantSystem(system); meant != system {
				f.warnf(c.line, "write "+spelling(buildOS, system),
					"%s %s is not a name that `uname -s` prints, so no machine builds the binary", buildOS, quote(system))
			}
		}
	}
	return system, dirs
}

// warnNearMiss warns if c, which is no directive, looks meant to be one.
func warnNearMiss(c comment, f *faults) {
	text := strings.TrimLeft(c.text, "# \t\u00a0")
	if text == "" || !strings.ContainsAny(text[:1], "bBhH") {
		return // most prose ends here, at no cost
	}
	// The name ends at a colon or an equals sign or, failing that, at a space.
	for _, separators := range [...]string{":=", ":= \t"} {
		end := strings.IndexAny(text, separators)
		if end < 0 || end > 2*len(hashAlso) {
			continue
		}
		argument := strings.TrimLeft(text[end:], ":= \t")
		if name := meantDirective(strings.TrimSpace(text[:end]), argument); name != "" {
			f.warnf(c.line, "write "+spelling(name, argument)+" at the very start of a line",
				"this comment is ignored: the directive is spelled %s", spelling(name, argument))
			return
		}
	}
}

// meantDirective gives the directive that word is a slip for, or "".
func meantDirective(word, argument string) string {
	word = strings.Map(func(r rune) rune {
		if strings.ContainsRune("_ \t\u2010\u2011\u2013\u2014", r) {
			return '-'
		}
		return r
	}, strings.ToLower(word))
	switch word {
	case buildOS, "buildos":
		return buildOS
	case hashAlso, "hashalso":
		return hashAlso
	case "hash-algo": // one letter away, and a plausible remark
		return ""
	}
	// "build-id: 7" is as near as "biuld-os: Linux": the value tells them apart.
	if system := meantSystem(argument); (system == "Darwin" || system == "Linux") && isSlipFor(word, buildOS) {
		return buildOS
	}
	if isSlipFor(word, hashAlso) {
		return hashAlso
	}
	return ""
}

func isSlipFor(word, name string) bool { return diag.DidYouMean(word, []string{name}) != "" }

// meantSystem gives the name, as `uname -s` prints it, that argument stands for.
// A single word that is like no system we know may be a system all the same.
func meantSystem(argument string) string {
	word := strings.TrimLeft(argument, `"'`)
	if end := strings.IndexAny(word, " \t,;#\"'"); end >= 0 {
		word = word[:end]
	}
	switch lower := strings.ToLower(word); {
	case lower == "mac" || lower == "osx" || isSlipFor(lower, "macos") || isSlipFor(lower, "darwin"):
		return "Darwin"
	case isSlipFor(lower, "linux"):
		return "Linux"
	default:
		return word
	}
}

// spelling gives the line that the author of a faulty directive meant.
func spelling(name, argument string) string {
	placeholder := "FOLDER"
	if name == buildOS {
		argument, placeholder = meantSystem(argument), "Darwin"
	}
	if argument == "" {
		argument = placeholder
	}
	return fmt.Sprintf("`# %s: %s`", name, clip(argument))
}
