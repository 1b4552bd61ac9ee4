package wasm

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Test modules are assembled by hand, from strings of bytes.

func leb(n int) string { return string(appendU32(nil, uint32(n))) }

func sized(s string) string { return leb(len(s)) + s }

func vec(items ...string) string { return leb(len(items)) + strings.Join(items, "") }

// Types of the sample, by index.
const (
	typeInit = iota // ()
	typeTask        // (i32, i32) -> i32
	typeABI         // () -> i32
)

// A sample is a module to edit and assemble. Its functions are mesh_init,
// mesh_task and mesh_rt_abi, after the imported ones.
type sample struct {
	types, imports, functions, tables, memories, globals, exports []string
	start                                                         string
	elements                                                      []string
	init, task, abi                                               string // each without locals or its end
	locals                                                        string // of mesh_init
	data                                                          []string
	tail                                                          string // whole sections
}

func goodSample() sample {
	return sample{
		types:     []string{"\x60\x00\x00", "\x60\x02\x7f\x7f\x01\x7f", "\x60\x00\x01\x7f"},
		imports:   []string{importOf("mesh", "input_pop", typeABI)},
		functions: []string{leb(typeInit), leb(typeTask), leb(typeABI)},
		memories:  []string{"\x00\x01"},
		exports:   []string{sized("memory") + "\x02\x00", exportOf("mesh_init", 1), exportOf("mesh_task", 2), exportOf("mesh_rt_abi", 3)},
		locals:    vec(),
		task:      "\x10\x00", // call input_pop
		abi:       "\x41\x06",
	}
}

func importOf(module, name string, typ int) string {
	return sized(module) + sized(name) + "\x00" + leb(typ)
}

func exportOf(name string, function int) string { return sized(name) + "\x00" + leb(function) }

func custom(name, contents string) string { return "\x00" + sized(sized(name)+contents) }

func (s sample) bytes() []byte {
	out := "\x00asm\x01\x00\x00\x00"
	add := func(id string, entries ...string) {
		if len(entries) > 0 {
			out += id + sized(vec(entries...))
		}
	}
	add("\x01", s.types...)
	add("\x02", s.imports...)
	add("\x03", s.functions...)
	add("\x04", s.tables...)
	add("\x05", s.memories...)
	add("\x06", s.globals...)
	add("\x07", s.exports...)
	if s.start != "" {
		out += "\x08" + sized(s.start)
	}
	add("\x09", s.elements...)
	add("\x0a", sized(s.locals+s.init+"\x0b"), sized(vec()+s.task+"\x0b"), sized(vec()+s.abi+"\x0b"))
	add("\x0b", s.data...)
	return []byte(out + s.tail)
}

// An edit changes the good sample. want is the faults that follow, one to a
// line as "kind: message"; "..." stands for any text.
type edit struct {
	name   string
	change func(*sample)
	want   string
}

func (e edit) bytes() []byte {
	s := goodSample()
	e.change(&s)
	return s.bytes()
}

func (e edit) check(t *testing.T, limits Limits) {
	t.Helper()
	var got []string
	for _, f := range Check(t.Context(), e.bytes(), limits) {
		got = append(got, fmt.Sprintf("%s: %s", f.Kind, f.Message))
	}
	if !slices.EqualFunc(got, strings.FieldsFunc(e.want, func(r rune) bool { return r == '\n' }), matches) {
		t.Errorf("%s:\n got %q\nwant %q", e.name, got, e.want)
	}
}

func matches(text, pattern string) bool {
	head, rest, wild := strings.Cut(pattern, "...")
	if !wild {
		return text == pattern
	}
	text, ok := strings.CutPrefix(text, head)
	return ok && strings.Contains(text, rest)
}
