package toolchain

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A link takes every object of the closure, and drops unused code afterwards. But
// two libraries may define one name in sources that the program never needs, and
// that must not fail it. So after a clash, and only then, we work out which
// objects are needed and link those alone.

func duplicateSymbol(err error) bool {
	fault, _ := errors.AsType[diag.Diagnostic](err)
	return strings.Contains(fault.Output, "duplicate symbol") || strings.Contains(fault.Output, "multiply defined")
}

// needed returns the objects that the program's own, the first so many, and
// those with exports refer to, directly or not. It returns nil if it cannot tell.
func (l *LLVM) needed(ctx context.Context, m *machine, job Job, own int) []string {
	nm := filepath.Join(filepath.Dir(l.tools[llvmLink]), strings.Replace(filepath.Base(l.tools[llvmLink]), llvmLink, "llvm-nm", 1))
	objects, err := fitted(job.Dir, job.Inputs)
	if err != nil {
		return nil
	}
	out, err := l.host.run(ctx, command{args: append([]string{nm, "--extern-only", "--print-file-name", "--portability"}, objects...)})
	if err != nil {
		return nil
	}
	uses, strong, weak := map[string][]string{}, map[string][]string{}, map[string][]string{}
	for line := range strings.Lines(out) {
		object, rest, _ := strings.Cut(line, ".o: ")
		switch object, words := object+".o", strings.Fields(rest); {
		case len(words) < 2:
		case strings.Contains("Uwv", words[1]):
			uses[object] = append(uses[object], words[0])
		case strings.Contains("WV", words[1]):
			weak[words[0]], uses[object] = append(weak[words[0]], object), append(uses[object], words[0])
		default:
			strong[words[0]] = append(strong[words[0]], object)
		}
	}
	taken := map[string]bool{}
	wanted := append([]string{"main", "_main"}, ptxExports...)
	take := func(object string) {
		if !taken[object] {
			taken[object], wanted = true, append(wanted, uses[object]...)
		}
	}
	for i, object := range job.Inputs {
		if i < own || m.Kind == workspace.Wasm && hasExports(object) {
			take(object)
		}
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		// A name that is used and has two definitions brings in both, and is still an error.
		definers := strong[wanted[0]]
		if definers == nil {
			definers = weak[wanted[0]]
		}
		for _, object := range definers {
			take(object)
		}
	}
	return slices.DeleteFunc(slices.Clone(job.Inputs), func(object string) bool { return !taken[object] })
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
