package toolchain

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A program needs few of its closure's objects. Leaving the others out makes a
// PTX link much quicker. The other links are quick anyway, and take every object
// unless two of them define one name: in sources that the program never needs,
// that must not fail it.

// symbols are the names that one object shares with others.
type symbols struct {
	uses, weak, strong []string
	root               bool // needed whether or not anything refers to it
}

// needed returns the objects that hold an entry point or are roots, and those
// that they refer to, directly or not. The first so many are the program's own.
func needed(objects []string, tables []symbols, own int) []string {
	strong, weak := map[string][]int{}, map[string][]int{}
	for i, table := range tables {
		for _, name := range table.strong {
			strong[name] = append(strong[name], i)
		}
		for _, name := range table.weak {
			weak[name] = append(weak[name], i)
		}
	}
	taken := make([]bool, len(objects))
	wanted := append([]string{"main", "_main"}, ptxExports...)
	take := func(i int) {
		if !taken[i] { // its weak names may be overridden elsewhere
			taken[i], wanted = true, append(append(wanted, tables[i].uses...), tables[i].weak...)
		}
	}
	for i, table := range tables {
		if i < own || table.root {
			take(i)
		}
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		// A name that is used and has two definitions brings in both, and is still an error.
		definers := strong[wanted[0]]
		if definers == nil {
			definers = weak[wanted[0]]
		}
		for _, i := range definers {
			take(i)
		}
	}
	var kept []string
	for i, object := range objects {
		if taken[i] {
			kept = append(kept, object)
		}
	}
	if kept == nil {
		return objects // the check will say what is missing
	}
	return kept
}

// neededBitcode returns all the objects if it cannot tell which are needed.
func neededBitcode(objects []string, own int) []string {
	tables := make([]symbols, len(objects))
	for i, object := range objects {
		bitcode, _ := os.ReadFile(object)
		var ok bool
		if tables[i], ok = bitcodeSymbols(bitcode); !ok {
			return objects
		}
	}
	return needed(objects, tables, own)
}

func duplicateSymbol(err error) bool {
	fault, _ := errors.AsType[diag.Diagnostic](err)
	return strings.Contains(fault.Output, "duplicate symbol") || strings.Contains(fault.Output, "multiply defined")
}

// neededByNM asks llvm-nm, which reads objects of any kind. It too returns them
// all if it cannot tell.
func (l *LLVM) neededByNM(ctx context.Context, m *machine, job Job, own int) []string {
	dir, name := filepath.Split(l.tools[llvmLink])
	objects, err := fitted(job.Dir, job.Inputs)
	if err != nil {
		return job.Inputs
	}
	args := []string{dir + strings.Replace(name, llvmLink, "llvm-nm", 1), "--extern-only", "--print-file-name", "--portability"}
	out, err := l.host.run(ctx, command{args: append(args, objects...)})
	if err != nil {
		return job.Inputs
	}
	tables, byObject := make([]symbols, len(job.Inputs)), map[string]*symbols{}
	for i, object := range job.Inputs {
		tables[i].root, byObject[object] = m.Kind == workspace.Wasm && hasExports(object), &tables[i]
	}
	for line := range strings.Lines(out) {
		object, rest, _ := strings.Cut(line, ".o: ")
		switch s, words := byObject[object+".o"], strings.Fields(rest); {
		case s == nil || len(words) < 2:
		case strings.ContainsAny(words[1], "Uwv"):
			s.uses = append(s.uses, words[0])
		case strings.ContainsAny(words[1], "WVC"):
			s.weak = append(s.weak, words[0])
		default:
			s.strong = append(s.strong, words[0])
		}
	}
	return needed(job.Inputs, tables, own)
}

// hasExports reports whether a wasm object has an export section, as export_name gives it.
func hasExports(object string) bool {
	const header, exportSection = 8, 7
	data, _ := os.ReadFile(object)
	r := bytes.NewBuffer(data[min(header, len(data)):])
	for r.Len() > 0 {
		if id, _ := r.ReadByte(); id == exportSection {
			return true
		}
		size, _ := binary.ReadUvarint(r)
		r.Next(int(min(size, uint64(r.Len()))))
	}
	return false
}
