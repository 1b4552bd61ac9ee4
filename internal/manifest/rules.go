package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// settings holds a manifest's entries by their rows in keys.
type settings struct {
	*faults
	entries [len(keys)]*entry // nil for an absent key
	// invalid marks a key whose value was reported. No rule that depends on such
	// a key is applied, so that one slip gives one message.
	invalid [len(keys)]bool
}

// defaultBackends stands in for an absent backends key.
var defaultBackends = entry{key: "backends", value: value{kind: kindList, list: []string{string(CUDA)}}}

// judge holds entries to meshd's rules. The Manifest is only meaningful if it
// reported no error.
func judge(entries []entry, f *faults) *Manifest {
	s := settings{faults: f}
	s.entries[keyIndex["backends"]] = &defaultBackends
	for i := range entries {
		s.set(&entries[i])
	}
	m := &Manifest{MemMB: defaultMemMB}
	s.judgeName(m, entries)
	s.judgeBackends(m)
	s.judgePresence()
	s.judgeModes(m)
	s.judgeMemory(m)
	s.judgeFields()
	return m
}

// get gives the entry of a key, if it is present and has the right shape.
func (s *settings) get(name string) (*entry, bool) {
	row := keyIndex[name]
	return s.entries[row], s.entries[row] != nil && !s.invalid[row]
}

// set files e under its key, and checks the shape of its value.
func (s *settings) set(e *entry) {
	row, known := keyIndex[e.key]
	if !known {
		fix := "correct or delete it: meshd refuses a key that it does not know, and case matters"
		if name := meantDirective(e.key, e.value.text); name != "" {
			fix = fmt.Sprintf("%s is a comment and not a key: write %s", name, spelling(name, e.value.text))
		}
		s.warnf(e.line, fix, "unknown key %s%s", quote(e.key), s.suggest(e.key, keyNames))
		return
	}
	s.entries[row] = e
	want := keys[row].shape
	if want.accepts(e.value) {
		return
	}
	s.invalid[row] = true
	report := s.warnf
	if e.key == "name" || e.key == "backends" { // no build can go on without these
		report = s.errorf
	}
	report(e.line, shapeFix(e, want), "%s must be %s, not %s%s",
		e.key, want, clip(e.value.String()), s.suggest(e.value.text, want.words))
}

// shapeFix gives the line that was meant, where only quotes or brackets are
// wrong.
func shapeFix(e *entry, want shape) string {
	guesses := []string{`"` + e.value.String() + `"`, "[" + e.value.String() + "]"}
	if e.value.text != "" {
		guesses = append(guesses, e.value.text)
	}
	for _, guess := range guesses {
		if v, ok := readValue(guess); ok && want.accepts(v) {
			return fmt.Sprintf("write %s = %s", e.key, clip(guess))
		}
	}
	return fmt.Sprintf("set %s to %s", e.key, want)
}

func (s *settings) judgeName(m *Manifest, entries []entry) {
	e, ok := s.get("name")
	switch {
	case ok:
		m.Name, m.NameLine = e.value.text, e.line
		if len(m.Name) > maxNameLength || !madeOf(m.Name, isNameByte) {
			s.warnf(e.line, "rename it, and its folder or file to match",
				"name %s must be 1 to %d lower-case letters, digits and hyphens", quote(m.Name), maxNameLength)
		}
	case e == nil:
		i := slices.IndexFunc(entries, func(e entry) bool { return strings.EqualFold(e.key, "name") })
		if i < 0 {
			s.errorf(0, `add name = "..." with the name of the program's folder or the variant's file`, "name is missing")
		} else {
			s.errorf(entries[i].line, "write name in lower case", "name is missing: %s is another key", quote(entries[i].key))
		}
	}
}

func (s *settings) judgeBackends(m *Manifest) {
	e, ok := s.get("backends")
	if !ok {
		return
	}
	const fix = `list one or more of "cuda", "metal" and "wasm", or "native" alone`
	before := s.errors
	m.BackendsLine, m.Backends = e.line, make([]Backend, 0, len(backendNames))
	for _, name := range e.value.list {
		switch {
		case !slices.Contains(backendNames, name):
			s.errorf(e.line, fix, "unknown backend %s%s", quote(name), s.suggest(name, backendNames))
		case m.Has(Backend(name)):
			s.errorf(e.line, "list it once", "backends lists %q twice", name)
		default:
			m.Backends = append(m.Backends, Backend(name))
		}
	}
	if len(e.value.list) == 0 {
		s.errorf(e.line, fix, "backends is empty")
	}
	if m.Has(Native) && len(m.Backends) > 1 {
		s.errorf(e.line, "make the native worker a program of its own", `the backend "native" must stand alone`)
	}
	if s.errors > before {
		s.invalid[keyIndex["backends"]], m.Backends = true, nil
	}
}

// judgePresence reports keys that are out of place, or needed and absent.
func (s *settings) judgePresence() {
	for row := range keys {
		k, e := &keys[row], s.entries[row]
		if k.only.key == "" {
			if k.required && e == nil && k.name != "name" {
				s.warnf(0, fmt.Sprintf("add %s = %s", k.name, k.shape), "%s is missing", k.name)
			}
			continue
		}
		if e == nil && !k.required {
			continue
		}
		other, valid := s.get(k.only.key)
		if other != nil && !valid {
			continue
		}
		switch holds := valid && k.only.heldBy(other.value); {
		case e != nil && !holds:
			s.invalid[row] = true
			s.warnf(e.line, fmt.Sprintf("delete it, or use %s", k.only), "%s is allowed only with %s", k.name, k.only)
		case e == nil && holds:
			s.warnf(other.line, fmt.Sprintf("add %s: %s", k.name, k.shape), "%s is required with %s", k.name, k.only)
		}
	}
}

// heldBy reports whether c holds when its key has the value v.
func (c condition) heldBy(v value) bool {
	return c.words == nil || slices.ContainsFunc(c.words, func(word string) bool {
		return word == v.text || slices.Contains(v.list, word)
	})
}

// judgeModes keeps all that must agree bit for bit in the cluster float mode.
func (s *settings) judgeModes(m *Manifest) {
	if e, ok := s.get("float"); ok && e.value.text == "ieee" {
		m.IEEE = true
		if m.GPU() {
			s.warnf(e.line, "delete it, or drop the GPU backends: they always flush to zero",
				`float = "ieee" is allowed only with backends = ["wasm"]`)
		}
	}
	if e, ok := s.get("peer"); ok && e.value.text == "lockstep" {
		if m.Has(Native) {
			s.warnf(e.line, "delete it, or build the program for the GPU or wasm",
				`peer = "lockstep" is not allowed with the backend "native"`)
		}
		if m.IEEE {
			s.warnf(e.line, "delete one of the two", `peer = "lockstep" is not allowed with float = "ieee"`)
		}
	}
}

func (s *settings) judgeMemory(m *Manifest) {
	switch e, ok := s.get("mem_mb"); {
	case !ok || !m.Has(Wasm):
	case e.value.number > maxWasmMemMB:
		s.warnf(e.line, "lower it: wasm32 addresses 4 GiB", "mem_mb must be from 1 to %d for wasm, not %s", maxWasmMemMB, e.value)
	default:
		m.MemMB = uint32(e.value.number)
	}
}

func (s *settings) judgeFields() {
	e, ok := s.get("fields")
	if !ok {
		return
	}
	for _, field := range e.value.list {
		name, rest, _ := strings.Cut(field, ":")
		typ, offset, _ := strings.Cut(rest, ":")
		switch {
		case name == "" || !isOffset(offset):
			s.warnf(e.line, `write it like "total:u32:0x10"`, "field %s must be name:type:offset", quote(field))
		case !slices.Contains(fieldTypes, typ):
			s.warnf(e.line, "use "+either(fieldTypes), "field %s has the unknown type %s", quote(field), quote(typ))
		}
	}
}

// isOffset reports whether meshd reads s as an integer. Inside a string TOML
// has no say, so leading zeros and stray underscores pass.
func isOffset(s string) bool {
	digits, hex := strings.CutPrefix(strings.ReplaceAll(s, "_", ""), "0x")
	base := 10
	if hex {
		base = 16
	}
	_, err := strconv.ParseUint(digits, base, 32)
	return err == nil
}
