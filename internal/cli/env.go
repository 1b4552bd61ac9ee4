package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

// An environment reads variables, and collects all that is wrong with them. An
// empty value counts as unset.
type environment struct{ faults diag.List }

// value returns a variable as parse reads it, or its default.
func value[T any](e *environment, name, byDefault string, parse func(string) (T, error)) T {
	text := cmp.Or(os.Getenv(name), byDefault)
	v, err := parse(text)
	if err != nil {
		e.faults = append(e.faults, diag.Errorf("%s=%s: %v", name, text, err))
	}
	return v
}

// on reads a switch, unless its flag was given.
func (e *environment) on(name string, flag *bool) bool {
	text := os.Getenv(name)
	if flag != nil {
		return *flag
	}
	if text != "" && text != "0" && text != "1" {
		e.faults = append(e.faults, diag.Warnf("%s=%s is neither 1 nor 0, so the switch stays off", name, text).WithFix("set it to 1 to turn it on"))
	}
	return text == "1"
}

func (e *environment) options(line commandLine, defaultRoot string) build.Options {
	o := build.Options{
		Root:     cmp.Or(line.root, os.Getenv("MESH_ROOT"), defaultRoot),
		Arch:     value(e, "MESH_PTX_ARCH", "sm_86", parseArch),
		Triples:  value(e, "MESH_NATIVE_TARGETS", "", parseTriples),
		WasmOnly: e.on("MESH_WASM_ONLY", nil), NativeOnly: e.on("MESH_NATIVE_ONLY", nil), SkipWasm: e.on("MESH_SKIP_WASM", nil),
		Strict: e.on("MESH_STRICT", line.strict), DryRun: e.on("MESH_DRY_RUN", line.dryRun), Explain: e.on("MESH_EXPLAIN", line.explain),
		Jobs: line.jobs,
		Tools: toolchain.Config{
			Choice: value(e, "MESH_TOOLCHAIN", string(toolchain.Auto), parseChoice),
			LLVM:   os.Getenv("MESH_LLVM"), Sexc: os.Getenv("SEXC"), PTXLink: os.Getenv("MESH_PTX_LINK"),
			Launcher: os.Getenv("MESH_CC_LAUNCHER"),
			Env:      toolchain.NewEnv(os.Environ()),
		},
	}
	o.Out = cmp.Or(os.Getenv("MESH_PROGRAMS_OUT"), o.Root+"/out/programs") // not cleaned: the C tool prints it so
	o.TempDir, _ = filepath.Abs(os.TempDir())
	o.Tools.Self, _ = os.Executable() // a build that needs it says that it cannot read it
	o.Cache = e.cache(o.TempDir)
	o.Cache.ReadOnly = o.DryRun
	if o.Jobs == 0 {
		o.Jobs = value(e, "MESH_JOBS", strconv.Itoa(runtime.GOMAXPROCS(0)), parseJobs)
	}
	for other, set := range map[string]bool{"MESH_NATIVE_ONLY": o.NativeOnly, "MESH_SKIP_WASM": o.SkipWasm} {
		if o.WasmOnly && set {
			e.faults = append(e.faults, diag.Errorf("MESH_WASM_ONLY and %s together leave nothing to build", other).WithFix("unset one of them"))
		}
	}
	return o
}

func (e *environment) cache(tempDir string) cache.Config {
	c := cache.Config{
		Dir: os.Getenv("MESH_CACHE_DIR"), Max: value(e, "MESH_CACHE_MAX", "2G", parseSize),
		RemoteURL: os.Getenv("MESH_REMOTE_CACHE"), RemoteWrite: e.on("MESH_REMOTE_CACHE_WRITE", nil),
		RemoteToken: strings.TrimSpace(os.Getenv("MESH_REMOTE_CACHE_TOKEN")),
	}
	if dir, err := os.UserCacheDir(); c.Dir == "" && err == nil {
		c.Dir = filepath.Join(dir, "mesh-build-programs")
	} else if c.Dir == "" {
		c.Dir = privateDir(filepath.Join(tempDir, fmt.Sprintf("mesh-build-programs-cache-%d", os.Getuid())))
	}
	if c.Dir == "" {
		e.faults = append(e.faults, diag.Errorf("there is no place for the cache, because HOME is not set").WithFix("set MESH_CACHE_DIR"))
	}
	c.Dir, _ = filepath.Abs(c.Dir)
	// The value is not shown, as it may hold a password.
	if u, err := url.Parse(c.RemoteURL); c.RemoteURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		e.faults = append(e.faults, diag.Errorf("MESH_REMOTE_CACHE is not an http or https URL").WithFix("write it like https://cache.example.com/mesh"))
	}
	return c
}

// privateDir makes dir, in a folder that others can write to, and returns it if
// it is ours alone. What is in a cache is trusted.
func privateDir(dir string) string {
	_ = os.Mkdir(dir, 0o700) // it may exist
	if info, err := os.Lstat(dir); err == nil && info.Mode() == fs.ModeDir|0o700 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() {
		return dir
	}
	return ""
}

func (e *environment) output(line commandLine, root string) report.Config {
	c := report.Config{Stdout: os.Stdout, Stderr: os.Stderr, JSON: e.on("MESH_JSON", line.json), Trace: os.Getenv("MESH_TRACE")}
	capable := func(f *os.File) bool { return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(f.Fd())) }
	if capable(os.Stderr) {
		columns, _, _ := term.GetSize(int(os.Stderr.Fd()))
		c.Columns = cmp.Or(max(columns, 0), 80)
	}
	if os.Getenv("NO_COLOR") == "" {
		c.ColourOut, c.ColourErr = capable(os.Stdout), capable(os.Stderr)
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		repository, _ := filepath.Abs(os.Getenv("GITHUB_WORKSPACE"))
		c.Annotate = func(file string) string { return inRepository(repository, root, file) }
	}
	return c
}

// inRepository returns the path of a file that a diagnostic names: a source,
// relative to the workspace's root, or else a file of the catalog.
func inRepository(repository, root, file string) string {
	if _, err := os.Lstat(filepath.Join(root, file)); err == nil && !filepath.IsAbs(file) {
		file = filepath.Join(root, file)
	}
	abs, _ := filepath.Abs(file)
	if rel, err := filepath.Rel(repository, abs); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return abs
}

func parseArch(text string) (string, error) {
	if !regexp.MustCompile(`^sm_[0-9]{2,3}[af]?$`).MatchString(text) {
		return "", errors.New("want sm_NN, such as sm_86, sm_90a or sm_121")
	}
	return text, nil
}

func parseChoice(text string) (toolchain.Choice, error) {
	if c := toolchain.Choice(text); c == toolchain.Auto || c == toolchain.ChooseLLVM || c == toolchain.ChooseSexc {
		return c, nil
	}
	return "", errors.New("want llvm, sexc or auto")
}

// parseTriples returns the listed triples and this machine's.
func parseTriples(text string) ([]string, error) {
	listed := []string{triple.Host()}
	for _, t := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		if listed = append(listed, t); !slices.Contains(triple.All, t) {
			return nil, fmt.Errorf("%s is not one of %s%s", t, strings.Join(triple.All, ", "), diag.DidYouMean(t, triple.All))
		}
	}
	slices.Sort(listed)
	return slices.Compact(listed), nil
}

// parseSize reads "500M", "1.5G", "2GiB" or a number of bytes. Units are powers of 1024.
func parseSize(text string) (int64, error) {
	number, unit := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 1.0
	for i, letter := range []string{"K", "M", "G", "T"} {
		if rest, ok := strings.CutSuffix(number, letter); ok {
			number, unit = rest, math.Pow(1024, float64(i+1))
			break
		}
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if n *= unit; err != nil || math.IsNaN(n) || n < 0 || n >= math.MaxInt64 {
		return 0, errors.New("want a size, such as 500M or 2G")
	}
	return int64(n), nil
}
