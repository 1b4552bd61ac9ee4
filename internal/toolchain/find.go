package toolchain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// MinLLVM is the oldest major version that we build with.
const MinLLVM = 19

// The programs of an installation.
const (
	clang    = "clang"
	llvmLink = "llvm-link"
	opt      = "opt"
	llc      = "llc"
	wasmLD   = "wasm-ld"
	lld      = "ld.lld"
)

var llvmTools = []string{clang, llvmLink, opt, llc, wasmLD, lld}

// homebrew lists where Homebrew keeps formulas that it does not put on PATH.
var homebrew = []string{"/opt/homebrew/opt", "/usr/local/opt", "/home/linuxbrew/.linuxbrew/opt"}

// InstallCommand returns the command that installs a usable LLVM on this system.
func InstallCommand() string {
	if runtime.GOOS == "darwin" {
		return "brew install llvm lld"
	}
	return fmt.Sprintf("sudo apt-get install clang-%[1]d lld-%[1]d llvm-%[1]d", MinLLVM)
}

// FindLLVM returns the installation in the configured folder, or else the newest usable one.
func (h *Host) FindLLVM(ctx context.Context) (*LLVM, error) {
	var best *LLVM
	var refusals []string
	for _, c := range h.candidates() {
		if best != nil && c.major != 0 && c.major <= best.major() {
			continue
		}
		found, err := h.inspect(ctx, c)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			refusals = append(refusals, err.Error())
		case best == nil || found.major() > best.major():
			best = found
		}
	}
	if best != nil {
		return best, nil
	}
	fault := diag.Errorf("no usable LLVM is installed: we need clang, lld and llvm, version %d or newer", MinLLVM)
	if h.LLVM != "" {
		fault.Message = fmt.Sprintf("MESH_LLVM=%s holds no usable LLVM: we need clang, lld and llvm, version %d or newer", h.LLVM, MinLLVM)
	}
	fault.Details = refusals
	return nil, fault.WithFix("%s, and let MESH_LLVM be unset or name its bin folder", InstallCommand())
}

// A candidate is a clang that may belong to a usable installation.
type candidate struct {
	clang string
	real  string // with links resolved
	major int    // as its path suggests; 0 if it does not
}

// candidates returns every clang in sight: those of unknown version, then the newest first.
func (h *Host) candidates() (found []candidate) {
	for _, dir := range h.llvmDirs() {
		entries, _ := h.Tools.List(dir)
		for _, e := range entries {
			suffix, ok := strings.CutPrefix(e.Name, clang)
			if !ok || suffix != "" && (suffix[0] != '-' || strings.Trim(suffix[1:], "0123456789") != "") {
				continue
			}
			c := candidate{clang: h.firstExecutable(filepath.Join(dir, e.Name))}
			c.real, _ = filepath.EvalSymlinks(c.clang)
			_, afterLLVM, _ := strings.Cut(c.real, "/llvm-")
			c.major = cmp.Or(leadingNumber(strings.TrimPrefix(suffix, "-")), leadingNumber(afterLLVM))
			if c.clang != "" && !slices.ContainsFunc(found, func(d candidate) bool { return d.real == c.real }) {
				found = append(found, c)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Or(b.major, 1<<20) - cmp.Or(a.major, 1<<20) })
	return found
}

// llvmDirs returns the folders in which to look for clang.
func (h *Host) llvmDirs() []string {
	if h.LLVM != "" {
		dir, _ := filepath.Abs(h.LLVM)
		return []string{dir, filepath.Join(dir, "bin")}
	}
	dirs := h.Env.dirs("PATH")
	for _, parent := range append([]string{"/usr/lib", "/usr/lib64"}, homebrew...) {
		entries, _ := h.Tools.List(parent)
		for _, e := range entries {
			if strings.HasPrefix(e.Name, "llvm") {
				dirs = append(dirs, filepath.Join(parent, e.Name, "bin"))
			}
		}
	}
	return dirs
}

func leadingNumber(s string) int {
	n, _ := strconv.Atoi(s[:len(s)-len(strings.TrimLeft(s, "0123456789"))])
	return n
}

// sibling finds a tool of the installation that c belongs to.
func (h *Host) sibling(c candidate, tool string) string {
	dir, suffix := filepath.Dir(c.clang), strings.TrimPrefix(filepath.Base(c.clang), clang)
	if path := h.firstExecutable(filepath.Join(dir, tool+suffix), filepath.Join(filepath.Dir(c.real), tool)); path != "" {
		return path
	}
	if strings.Contains(c.real, "/Cellar/") { // Homebrew's lld is a formula of its own
		for _, parent := range homebrew {
			if path := h.firstExecutable(filepath.Join(parent, "lld", "bin", tool)); path != "" {
				return path
			}
		}
	}
	return ""
}

// A profile is what we remember of an installation, to start no process next time.
// It holds while its Parts still hash to its Identity.
type profile struct {
	Version  string
	Parts    []string
	Identity digest.Sum
}

func (h *Host) inspect(ctx context.Context, c candidate) (*LLVM, error) {
	l := &LLVM{host: h, tools: map[string]string{}, compiles: map[compileID]*Task{}, machines: map[Target]*machine{}}
	var paths, missing []string
	for _, tool := range llvmTools {
		if l.tools[tool] = h.sibling(c, tool); l.tools[tool] == "" {
			missing = append(missing, tool)
		} else {
			paths = append(paths, l.tools[tool])
		}
	}
	key := cache.Key(digest.OfStrings(slices.Concat([]string{"installation", c.real, h.Env.get("LD_LIBRARY_PATH")}, paths)...))
	known := json.Unmarshal(h.Cache.Load(key), &l.profile) == nil
	if now, err := h.identity(l.Parts); !known || err != nil || now != l.Identity {
		if l.profile, err = h.profile(ctx, c.clang, paths); err != nil {
			return nil, fmt.Errorf("%s does not run: %w", c.clang, err)
		}
		data, _ := json.Marshal(l.profile)
		h.Cache.Save(key, data)
	}
	switch {
	case l.major() < MinLLVM:
		return nil, fmt.Errorf("%s is clang %s, which is too old", c.clang, l.Version)
	case missing != nil:
		return nil, fmt.Errorf("%s is clang %s, but has no %s with it", c.clang, l.Version, strings.Join(missing, ", "))
	}
	return l, nil
}

// profile asks clang for its version, and for where it really is: a wrapper
// script may find it in ways that we cannot read.
func (h *Host) profile(ctx context.Context, clangPath string, tools []string) (p profile, err error) {
	// Hashing the compiler takes longer than asking it, so that starts first.
	var hashing sync.WaitGroup
	defer hashing.Wait()
	known := slices.Clone(tools)
	hashing.Go(func() { _, _ = h.identity(h.parts(known...)) })
	out, err := h.run(ctx, command{what: "ask its version", args: []string{clangPath, "--version"}})
	if err != nil {
		return p, err
	}
	if _, err := fmt.Sscan(after(out, "clang version "), &p.Version); err != nil {
		return p, fmt.Errorf("it names no clang version in %q", out)
	}
	if dir := after(out, "InstalledDir: "); dir != "" {
		for _, tool := range llvmTools {
			if path := h.firstExecutable(filepath.Join(dir, tool)); path != "" {
				tools = append(tools, path)
			}
		}
	}
	p.Parts = h.parts(tools...)
	p.Identity, err = h.identity(p.Parts)
	return p, err
}

// after returns the rest of the first line that holds marker.
func after(text, marker string) string {
	_, rest, _ := strings.Cut(text, marker)
	line, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(line)
}
