package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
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
