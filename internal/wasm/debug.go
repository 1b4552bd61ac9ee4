package wasm

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/tetratelabs/wazero/api"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// Custom sections have no bearing on whether a module loads, so damage to one
// is no fault: it only costs a message some of its detail.

// functionNames names functions by the name section, or else by an export.
func (m *module) functionNames() map[uint32]string {
	const functionSubsection = 1
	names := map[uint32]string{}
	for _, e := range slices.Backward(m.exports) {
		if e.kind == api.ExternTypeFunc && e.name != "" {
			names[e.index] = e.name
		}
	}
	for r := newReader(m.custom["name"]); r.more(); {
		id, sub := r.byte(), r.part()
		if id != functionSubsection {
			continue
		}
		for range sub.vector() {
			if index, name := sub.u32(), sub.name(); name != "" && *r.err == nil {
				names[index] = name
			}
		}
	}
	return names
}

// A lineTable holds runs of code in order of address.
type lineTable []run

// A run is the code from one line of source, up to but not including end.
type run struct {
	start, end uint64
	place      diag.Place
}

func (t lineTable) place(address uint64) diag.Place {
	i := sort.Search(len(t), func(i int) bool { return t[i].start > address })
	if i == 0 || address >= t[i-1].end {
		return diag.Place{}
	}
	return t[i-1].place
}

// lineTable reads the module's DWARF, if it has any.
func (m *module) lineTable() (table lineTable) {
	// debug/dwarf warns that malformed input may make it panic.
	defer func() {
		if recover() != nil {
			table = nil
		}
	}()
	c := m.custom
	data, err := dwarf.New(c[".debug_abbrev"], nil, nil, c[".debug_info"], c[".debug_line"], nil, c[".debug_ranges"], c[".debug_str"])
	if err != nil {
		return nil
	}
	for _, name := range []string{".debug_addr", ".debug_line_str", ".debug_str_offsets", ".debug_rnglists"} {
		if data.AddSection(name, c[name]) != nil {
			return nil
		}
	}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if err != nil || unit == nil || unit.Tag == 0 {
			break
		}
		table = append(table, unitRuns(data, unit)...)
	}
	slices.SortStableFunc(table, func(a, b run) int { return cmp.Compare(a.start, b.start) })
	return table
}

func unitRuns(data *dwarf.Data, unit *dwarf.Entry) (runs []run) {
	// Files are wanted as the compiler was given them, so its working folder is
	// kept from the reader, and cut off where the table itself (DWARF 5) has it.
	folder, _ := unit.Val(dwarf.AttrCompDir).(string)
	unit.Field = slices.DeleteFunc(unit.Field, func(f dwarf.Field) bool { return f.Attr == dwarf.AttrCompDir })
	rows, err := data.LineReader(unit)
	if err != nil || rows == nil {
		return nil
	}
	var last, row dwarf.LineEntry
	for ; rows.Next(&row) == nil; last = row {
		if last.File == nil || last.EndSequence || last.Address >= row.Address {
			continue
		}
		file := path.Clean(last.File.Name)
		if folder != "" {
			file = strings.TrimPrefix(file, folder+"/")
		}
		runs = append(runs, run{last.Address, row.Address, diag.Place{File: file, Line: last.Line}})
	}
	return runs
}
