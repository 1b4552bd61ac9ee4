package toolchain

import (
	"debug/elf"
	"debug/macho"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

// maxScript is the size up to which an executable is read as a script.
const maxScript = 1 << 20

// parts returns the files that make tools what they are. An executable may be a
// stub around shared libraries, or a script around other executables.
func (h *Host) parts(tools ...string) []string {
	var parts []string
	for tools = slices.Clone(tools); len(tools) > 0; tools = tools[1:] {
		if tool := tools[0]; !slices.Contains(parts, tool) {
			parts = append(parts, tool)
			tools = append(tools, h.wrapped(tool)...)
			tools = append(tools, h.libraries(tool)...)
		}
	}
	return parts
}

// wrapped returns the executables that a script names by their absolute paths.
func (h *Host) wrapped(tool string) (tools []string) {
	text, _ := h.Tools.Read(tool, maxScript)
	script, ok := strings.CutPrefix(string(text), "#!")
	if !ok {
		return nil
	}
	_, body, _ := strings.Cut(script, "\n")
	for _, word := range strings.FieldsFunc(body, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`=;()<>|&", r) }) {
		// The script may name a log too, which must not enter the View.
		if filepath.IsAbs(word) && isExecutable(word) {
			tools = append(tools, word)
		}
	}
	return tools
}

// libraries returns the shared libraries that were installed with a tool. The
// system's own, such as libc, change no output, and differ between machines that
// should share a cache.
func (h *Host) libraries(tool string) (found []string) {
	resolved, err := filepath.EvalSymlinks(tool)
	if err != nil {
		return nil
	}
	origin := filepath.Dir(resolved)
	names, search := imports(resolved)
	search = slices.Concat(h.Env.dirs("LD_LIBRARY_PATH"), h.Env.dirs("DYLD_LIBRARY_PATH"), search)
	relocate := strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin, "@loader_path", origin, "@executable_path", origin)
	for _, name := range names {
		dirs := search
		if ofLLVM(name) {
			multiarch := "/usr/lib/" + strings.Replace(triple.Host(), "-unknown", "", 1)
			dirs = slices.Concat(search, []string{filepath.Dir(name), multiarch, "/usr/lib64", "/usr/lib", "/usr/local/lib"})
		}
		for _, dir := range dirs {
			if path := filepath.Join(relocate.Replace(dir), filepath.Base(name)); filepath.IsAbs(path) && h.Tools.IsFile(path) {
				found = append(found, path)
				break
			}
		}
	}
	return found
}

func ofLLVM(library string) bool {
	name := filepath.Base(library)
	return strings.HasPrefix(name, "libLLVM") || strings.HasPrefix(name, "libclang") || strings.HasPrefix(name, "liblld")
}

// imports returns the libraries that an executable loads, and its own search path.
func imports(file string) (names, search []string) {
	if f, err := elf.Open(file); err == nil {
		defer f.Close()
		names, _ = f.ImportedLibraries()
		for _, tag := range []elf.DynTag{elf.DT_RUNPATH, elf.DT_RPATH} {
			paths, _ := f.DynString(tag)
			search = append(search, filepath.SplitList(strings.Join(paths, ":"))...)
		}
	} else if f, err := macho.Open(file); err == nil {
		defer f.Close()
		names, _ = f.ImportedLibraries()
		for _, load := range f.Loads {
			if rpath, ok := load.(*macho.Rpath); ok {
				search = append(search, rpath.Path)
			}
		}
	}
	return names, search
}

// identity hashes the content of parts, but not where they are or by how many names.
func (h *Host) identity(parts []string) (digest.Sum, error) {
	sums := make([]string, len(parts))
	seen := map[snapshot.Stamp]bool{}
	var group errgroup.Group
	for i, part := range parts {
		stamp, _ := h.Tools.Stat(part)
		if seen[stamp] { // one file has many names: wasm-ld is ld.lld
			continue
		}
		seen[stamp] = true
		group.Go(func() error {
			sum, err := h.Tools.Sum(part)
			sums[i] = sum.String()
			return err
		})
	}
	err := group.Wait()
	return digest.OfStrings(sorted(append(sums, ""))...), err
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
