package toolchain

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

const ptxTriple = "nvptx64-nvidia-cuda"

// A machine is a Target as one installation of LLVM builds for it.
type machine struct {
	Target
	// driver selects the machine. It spells the target "-target X": given
	// "--target=X", distcc compiles for the wrong machine, in silence.
	driver     []string
	cflags     []string // go before the workspace's, which may override them
	last       []string // go after them
	ptxVersion string   // as a feature: "+ptx71"
	passes     string   // for opt
	systemDirs []string // searched for headers after the workspace's folders
	err        error
}

// Supports returns why l cannot build for t, or nil.
func (l *LLVM) Supports(ctx context.Context, t Target) error {
	_, err := l.machine(ctx, t)
	return err
}

func (l *LLVM) machine(ctx context.Context, t Target) (*machine, error) {
	m := l.machines[t]
	if m != nil {
		return m, m.err
	}
	m = &machine{Target: t, cflags: []string{"-ffp-contract=off", "-ffile-compilation-dir=."}}
	l.machines[t] = m
	freestanding := []string{"-ffreestanding", "-nostdlibinc"}
	switch t.Kind {
	case workspace.PTX:
		m.ptxVersion, m.err = l.ptxVersion(ctx, t.Arch)
		m.driver = []string{"--no-default-config", "-target", ptxTriple}
		// The denormal mode is given here as well as to the link, or arithmetic on
		// constants folds to subnormals that the GPU would have flushed.
		m.cflags = slices.Concat(m.cflags, freestanding, []string{
			"-march=" + t.Arch, "--cuda-feature=" + m.ptxVersion,
			"--cuda-path=/dev/null", // a CUDA installation would change the output, or cause a warning
			"-Xclang", "-fdenormal-fp-math-f32=preserve-sign,preserve-sign",
		})
		// The link optimises, once, and only what is used.
		m.last = []string{"-emit-llvm", "-Xclang", "-disable-llvm-passes"}
		m.passes = l.ptxPasses()
	case workspace.Wasm:
		// The features are pinned, because each new clang turns more of them on.
		m.driver = []string{"--no-default-config", "-target", "wasm32-unknown-unknown"}
		m.cflags = slices.Concat(m.cflags, freestanding, []string{"-mcpu=mvp", "-mbulk-memory", "-mmutable-globals", "-mnontrapping-fptoint", "-msign-ext"})
		m.last = []string{"-fno-lto"} // it would inline the mesh_ftz_* helpers
	default:
		m.cflags = append(m.cflags, "-ffunction-sections", "-fdata-sections")
		m.err = l.findSystem(ctx, m)
	}
	return m, m.err
}

// ptxPasses prunes first, which spares the optimiser the libraries' unused code.
func (l *LLVM) ptxPasses() string {
	if l.major() < 22 {
		// LLVM 19 forgets the denormal mode when it carries constants into a callee.
		// Inlining ahead of that leaves only large and noinline functions exposed.
		return "internalize,globaldce,function(sroa),cgscc(inline),default<O3>,globaldce"
	}
	return "internalize,globaldce,default<O3>,globaldce"
}

// ptxVersion returns the oldest PTX version that has the arch, which is the one
// that the most drivers load. llc prints it for an empty module.
func (l *LLVM) ptxVersion(ctx context.Context, arch string) (string, error) {
	out, err := l.ask(ctx, llc, "-mtriple="+ptxTriple, "-mcpu="+arch, "-o", "-")
	if err == nil && after(out, "\n.target ") == arch && !strings.Contains(out, "not a recognized processor") {
		return "+ptx" + strings.ReplaceAll(after(out, "\n.version "), ".", ""), nil
	}
	known, askErr := l.Arches(ctx)
	if askErr != nil || err != nil && slices.Contains(known, arch) {
		return "", cmp.Or(err, askErr)
	}
	return "", diag.Errorf("MESH_PTX_ARCH=%s: %s does not know this arch", arch, l.Name()).
		WithFix("install a newer LLVM, or choose one of %s", strings.Join(known, " "))
}

// findSystem finds the C library's headers for a native machine.
func (l *LLVM) findSystem(ctx context.Context, m *machine) error {
	m.driver = []string{"--no-default-config", "-target", m.Triple}
	if triple.OS(m.Triple) == triple.Darwin {
		if triple.OS(triple.Host()) != triple.Darwin {
			return diag.Errorf("cannot build for %s here: it needs Apple's SDK", m.Triple).
				WithFix("drop it from MESH_NATIVE_TARGETS, and build that binary on a Mac with the Xcode command line tools")
		}
		m.driver = m.driver[1:] // Homebrew's clang finds the SDK through its configuration file
	}
	// The answer depends on which GCC installations there are, so their names are
	// part of the question: as a macro, which changes nothing else.
	var gcc []string
	for _, parent := range []string{"/usr/lib/gcc", "/usr/lib/gcc-cross"} {
		machines, _ := l.host.Tools.List(parent)
		for _, e := range machines {
			versions, _ := l.host.Tools.List(path.Join(parent, e.Name))
			for _, version := range versions {
				gcc = append(gcc, e.Name+version.Name)
			}
		}
	}
	out, err := l.ask(ctx, clang, slices.Concat(m.driver, []string{"-DGCC=" + strings.Join(gcc, ","), "-v", "-fsyntax-only", "-x", "c", "/dev/null"})...)
	if err != nil {
		return err
	}
	_, searched, _ := strings.Cut(out, "#include <...> search starts here:\n")
	searched, _, _ = strings.Cut(searched, "End of search list.")
	for dir := range strings.Lines(searched) {
		m.systemDirs = append(m.systemDirs, strings.TrimSuffix(strings.TrimSpace(dir), " (framework directory)"))
	}
	for line := range strings.Lines(out) {
		if dir := after(line, "ignoring nonexistent directory "); dir != "" {
			m.systemDirs = append(m.systemDirs, strings.Trim(dir, `"`))
		}
	}
	return l.checkSysroot(m, strings.Contains(out, "Selected GCC installation"))
}

// checkSysroot makes sure that a Linux machine has its own C library here, and
// GCC's start-up files. Without them clang would use the host's headers.
func (l *LLVM) checkSysroot(m *machine, hasGCC bool) error {
	hasLibc := slices.ContainsFunc(m.systemDirs, func(dir string) bool {
		return l.host.Tools.IsDir(dir+"/bits") || l.host.Tools.IsFile(dir+"/sys/cdefs.h")
	})
	if hasLibc && (hasGCC || triple.OS(m.Triple) == triple.Darwin) {
		return nil
	}
	fault := diag.Errorf("cannot build for %s: its sysroot, the C library and start-up files, is not installed", m.Triple)
	switch {
	case triple.OS(m.Triple) == triple.Darwin:
		return fault.WithFix("xcode-select --install")
	case m.Triple == triple.Host():
		return fault.WithFix("sudo apt-get install libc6-dev gcc")
	}
	cpu, _, _ := strings.Cut(m.Triple, "-")
	return fault.WithFix("on Debian, sudo apt-get install crossbuild-essential-%[1]s, or just libc6-dev-%[1]s-cross and libgcc-12-dev-%[1]s-cross",
		strings.NewReplacer("x86_64", "amd64", "aarch64", "arm64").Replace(cpu))
}
