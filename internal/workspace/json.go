package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/manifest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// maxDepth is how deep a sexc.json may nest.
const maxDepth = 32

// A document is a sexc.json being read. encoding/json does the parsing; this
// adds the line of each key, and keys that match by exact case. Reading goes on
// past a fault, with zero values, and the faults are collected here.
type document struct {
	file   string
	text   []byte
	faults diag.List
}

func readDocument(view *snapshot.View, file string) *document {
	text, err := view.Read(file, manifest.MaxSize)
	if err != nil {
		return &document{file: file, faults: diag.List{fileFault(err)}}
	}
	return &document{file: file, text: text}
}

func (d *document) err() error {
	if len(d.faults) == 0 {
		return nil
	}
	return d.faults
}

func (d *document) at(offset int) diag.Place {
	return diag.Place{File: d.file, Line: 1 + bytes.Count(d.text[:offset], []byte("\n"))}
}

func (d *document) fail(offset int, fix, format string, args ...any) {
	fault := d.at(offset).Errorf(format, args...).WithFix("%s", fix)
	fault.Text = diag.LineOf(d.text, fault.Line)
	d.faults = append(d.faults, fault)
}

// root returns the outermost object, which is empty if the text is not JSON.
func (d *document) root() object {
	if d.faults != nil {
		return object{doc: d}
	}
	d.text = bytes.TrimPrefix(d.text, []byte("\ufeff"))
	if bytes.IndexByte(d.text[:min(4, len(d.text))], 0) >= 0 {
		d.faults = diag.List{d.at(0).Errorf("the file is UTF-16, not UTF-8").WithFix("save it as UTF-8")}
	} else if d.prepare() && d.valid() {
		value := bytes.TrimLeft(d.text, " \t\r\n")
		return d.object(member{key: "the file", value: value, offset: len(d.text) - len(value)})
	}
	return object{doc: d}
}

// prepare enforces the depth limit, and turns 'strings' into "strings".
func (d *document) prepare() bool {
	var (
		out   = make([]byte, 0, len(d.text))
		quote byte // the one that opened the string we are in
		depth int
	)
	for i := 0; i < len(d.text); i++ {
		c := d.text[i]
		switch {
		case quote != 0 && c == '\\' && i+1 < len(d.text):
			if i++; d.text[i] != '\'' {
				out = append(out, c)
			}
			c = d.text[i]
		case quote != 0 && c == quote:
			quote, c = 0, '"'
		case quote != 0 && c == '"':
			out = append(out, '\\')
		case quote != 0:
		case c == '"' || c == '\'':
			quote, c = c, '"'
		case c == '}' || c == ']':
			depth--
		case c == '{' || c == '[':
			if depth++; depth > maxDepth {
				d.fail(i, "flatten it", "nested deeper than the limit of %d levels", maxDepth)
				return false
			}
		}
		out = append(out, c)
	}
	d.text = out
	return true
}

func (d *document) valid() bool {
	if json.Valid(d.text) {
		return true
	}
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(d.text, new(json.RawMessage)))
	at := max(0, int(syntax.Offset)-1)
	before, rest := bytes.TrimRight(d.text[:at], " \t\r\n"), string(d.text[at:min(at+2, len(d.text))])
	switch {
	case rest == "//" || rest == "/*" || strings.HasPrefix(rest, "#"):
		d.fail(at, `remove it, or put its text in a key such as "description"`, "JSON has no comments")
	case bytes.HasSuffix(before, []byte(",")) && strings.IndexAny(rest, "]}") == 0:
		d.fail(len(before)-1, "remove the comma", "JSON allows no trailing comma")
	default:
		d.fail(at, "mend the JSON at or just before this line", "%v", syntax)
	}
	return false
}

// An object is a JSON object of a document.
type object struct {
	doc     *document
	members []member
}

type member struct {
	key    string
	value  json.RawMessage
	offset int // of the value in the document
}

// object splits a member's value, which is known to be valid JSON.
func (d *document) object(m member) object {
	o := object{doc: d}
	dec := json.NewDecoder(bytes.NewReader(m.value))
	if open, _ := dec.Token(); open != json.Delim('{') {
		d.fail(m.offset, `write it like {"key": "value"}`, "%s must be an object", m.key)
		return o
	}
	for dec.More() {
		key, _ := dec.Token()
		var value json.RawMessage
		_ = dec.Decode(&value)
		o.members = append(o.members, member{key.(string), value, m.offset + int(dec.InputOffset()) - len(value)})
	}
	return o
}

// find returns the member with that key, unless it is absent or null. Unknown
// keys are metadata, but one that differs only in case is a slip.
func (o object) find(key string) (m member, ok bool) {
	for _, other := range o.members {
		if other.key == key {
			if ok {
				o.doc.fail(other.offset, "keep one", "the key %q is repeated", key)
			}
			m, ok = other, true
		}
	}
	if i := slices.IndexFunc(o.members, func(m member) bool { return strings.EqualFold(m.key, key) }); !ok && i >= 0 {
		o.doc.fail(o.members[i].offset, `write "`+key+`"`, "keys are case-sensitive: %q is not %q", o.members[i].key, key)
	}
	return m, ok && string(m.value) != "null"
}

// place returns the line of a key, or the first line if it is absent.
func (o object) place(key string) diag.Place {
	if i := slices.IndexFunc(o.members, func(m member) bool { return m.key == key }); i >= 0 {
		return o.doc.at(o.members[i].offset)
	}
	return o.doc.at(0)
}

func (o object) object(key string) object {
	if m, ok := o.find(key); ok {
		return o.doc.object(m)
	}
	return object{doc: o.doc}
}

func (o object) text(key string) (s string) {
	if m, ok := o.find(key); ok && json.Unmarshal(m.value, &s) != nil {
		o.doc.fail(m.offset, "put it in double quotes", "%s must be a string", key)
	}
	return s
}

func (o object) list(key string) (list []string) {
	if m, ok := o.find(key); ok && json.Unmarshal(m.value, &list) != nil {
		o.doc.fail(m.offset, `write it like ["one", "two"]`, "%s must be a list of strings", key)
	}
	return list
}
