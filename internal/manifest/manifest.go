// Package manifest reads program.toml. It accepts all of TOML, holds the keys
// to meshd's rules, and gives the bytes to publish, which are always inside the
// small subset of TOML that meshd reads. It touches no file and prints nothing.
//
// Text is cut into statements and comments (scan.go). Each statement is read by
// the subset's own reader (subset.go) or, failing that, by the TOML library
// (toml.go). The values are then judged (rules.go) by one table (keys.go), and
// the comments are searched for directives (directive.go).
package manifest

import (
	"bytes"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// MaxSize is the most bytes that a manifest may have.
const MaxSize = 1 << 20

// A Backend is one way for meshd to run a program.
type Backend string

// The backends, as a manifest spells them.
const (
	CUDA   Backend = "cuda"
	Metal  Backend = "metal"
	Wasm   Backend = "wasm"
	Native Backend = "native"
)

// A Dir is a folder that a hash-also directive names.
type Dir struct {
	Path string // as written: the spelling is part of source.hash
	Line int
}

// A Manifest is what a build needs to know of a program.toml.
type Manifest struct {
	Name     string
	Backends []Backend // never empty: the default is applied
	IEEE     bool      // float = "ieee"
	MemMB    uint32    // the limit on wasm memory; the default if mem_mb is absent or invalid

	BuildOS  string // the build-os directive's value, or ""
	HashAlso []Dir

	NameLine     int
	BackendsLine int // 0 where the default applies

	// Published is the input, byte for byte, if meshd's subset holds it. If not,
	// it is the same values and directives in the subset, and Rewritten is set.
	Published []byte
	Rewritten bool
}

// Has reports whether the manifest lists b.
func (m *Manifest) Has(b Backend) bool { return slices.Contains(m.Backends, b) }

// GPU reports whether the manifest lists a backend that needs a PTX image.
func (m *Manifest) GPU() bool { return m.Has(CUDA) || m.Has(Metal) }

// Parse reads the manifest in data; file only names it in the diagnostics,
// which are in line order. An error is what stops a build, and a warning is
// anything else that meshd would refuse. The Manifest is nil exactly when there
// is an error. Its Published may share memory with data.
func Parse(file string, data []byte) (*Manifest, diag.List) { return load(file, data, false) }

// Check is Parse for a manifest in a catalog, which meshd reads as it stands:
// all that it would refuse is an error. The Manifest is nil where Parse's is.
func Check(file string, data []byte) (*Manifest, diag.List) {
	m, list := load(file, data, true)
	return m, list.Strict()
}

func load(file string, data []byte, published bool) (*Manifest, diag.List) {
	f := &faults{file: file}
	if len(data) > MaxSize {
		f.errorf(0, "a manifest is a few dozen lines: check that this is the right file",
			"the file is over the size limit of 1 MiB")
		return nil, f.list()
	}
	body := bytes.TrimLeft(data, "\ufeff")
	f.text = string(body)
	doc, ok := read(f)
	if !ok {
		return nil, f.list()
	}
	m := judge(doc.entries, f)
	m.BuildOS, m.HashAlso = directives(doc.comments, f)
	if f.failed() {
		return nil, f.list()
	}

	m.Published = body
	if doc.outside.line != 0 {
		m.Published = write(doc.entries, m)
	} else if len(body) != len(data) {
		doc.outside = departure{1, "a byte-order mark"}
	}
	if m.Rewritten = doc.outside.line != 0; m.Rewritten && published {
		f.add(diag.Warning, doc.outside.line, "build the program again, which publishes its manifest rewritten",
			"meshd cannot read %s", doc.outside.what)
	} else if m.Rewritten {
		f.add(diag.Note, doc.outside.line, "nothing needs doing; without it the file is published byte for byte",
			"meshd cannot read %s, so the catalog gets this manifest rewritten", doc.outside.what)
	}
	if len(m.Published) > MaxSize {
		f.errorf(0, "shorten it", "rewritten for meshd, the file is over the size limit of 1 MiB")
		return nil, f.list()
	}
	return m, f.list()
}

// A document is a manifest that has been read but not yet judged.
type document struct {
	entries  []entry
	comments []comment
	outside  departure // the first one; its line is 0 if there is none
}

// An entry is one key and its value.
type entry struct {
	key   string
	value value
	line  int
}

// A departure is a piece of a manifest that meshd could not read as written.
type departure struct {
	line int
	what string
}

// read turns f.text into a document whose keys are distinct and whose values
// the subset can hold, or reports why it cannot.
func read(f *faults) (document, bool) {
	if !checkCharacters(f) {
		return document{}, false
	}
	statements, comments, ok := scan(f)
	if !ok {
		return document{}, false
	}
	code, outside, ok := checkEncoding(comments, f)
	if !ok {
		return document{}, false
	}
	doc := document{entries: make([]entry, 0, len(statements)), comments: comments, outside: outside}
	seen := make(map[string]int, len(statements))
	for _, s := range statements {
		text := strings.TrimRight(code[s.start:s.end], blanks)
		e, ok := readSubset(text)
		if !ok {
			decoded, ok := decode(text, s.line, f)
			if !ok {
				break // after bad syntax, where the next statement starts is a guess
			}
			if e, ok = narrow(decoded, s.line, f); !ok {
				if text[0] == '[' {
					break // the keys that follow are the table's
				}
				continue
			}
			if doc.outside.line == 0 {
				doc.outside = departure{s.line, describeForm(text)}
			}
		}
		if first, ok := seen[e.key]; ok {
			f.errorf(s.line, "keep one of the two", "repeated key %s, first set on line %d", quote(e.key), first)
			continue
		}
		seen[e.key], e.line = s.line, s.line
		doc.entries = append(doc.entries, e)
	}
	return doc, !f.failed()
}
