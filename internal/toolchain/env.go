package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

// Env is the part of the user's environment that some tool may be given, as
// NAME=VALUE. It is an allow-list, because variables such as CPATH and
// CCC_OVERRIDE_OPTIONS change a compiler's output behind the cache's back, and
// others hold secrets. A name that ends in "*" is a prefix.
type Env []string

var (
	// baseEnv lets a tool start.
	baseEnv = []string{"PATH", "HOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DEVELOPER_DIR"}
	// launcherEnv configures a compiler launcher. A launcher may leave a server
	// running, so it keeps the user's TMPDIR rather than get one that we delete.
	launcherEnv = []string{"TMPDIR", "USER", "LOGNAME", "SSH_AUTH_SOCK", "XDG_*", "CCACHE_*", "SCCACHE_*", "DISTCC_*", "ICECC_*"}
	// upstreamEnv configures sexc and mesh-ptx-link.
	upstreamEnv = []string{"SEXC_*", "LLVM_*", "LLC", "OPT", "CC", "AR", "SDKROOT"}
	// fixedEnv makes __DATE__ and messages the same everywhere.
	fixedEnv = Env{"SOURCE_DATE_EPOCH=0", "TZ=UTC", "LC_ALL=C"}
)

// NewEnv picks the allowed variables from a whole environment.
func NewEnv(environ []string) Env {
	return Env(environ).only(slices.Concat(baseEnv, launcherEnv, upstreamEnv))
}

func (e Env) only(names []string) (kept Env) {
	for _, pair := range e {
		name, _, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(names, func(n string) bool {
			prefix, isPrefix := strings.CutSuffix(n, "*")
			return name == n || isPrefix && strings.HasPrefix(name, prefix)
		}) {
			kept = append(kept, pair)
		}
	}
	slices.Sort(kept)
	return kept
}

func (e Env) get(name string) string {
	for _, pair := range e {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// dirs returns the absolute folders of a variable like PATH.
func (e Env) dirs(name string) (dirs []string) {
	for _, dir := range filepath.SplitList(e.get(name)) {
		if abs, err := filepath.Abs(dir); dir != "" && err == nil {
			dirs = append(dirs, abs)
		}
	}
	return dirs
}

// lookPath returns the absolute path of an executable, given by path or by name
// on PATH, or "" if there is none.
func (h *Host) lookPath(name string) string {
	if strings.Contains(name, "/") {
		path, _ := filepath.Abs(name)
		return h.firstExecutable(path)
	}
	for _, dir := range h.Env.dirs("PATH") {
		if path := h.firstExecutable(filepath.Join(dir, name)); path != "" {
			return path
		}
	}
	return ""
}

func (h *Host) firstExecutable(paths ...string) string {
	for _, path := range paths {
		if stamp, _ := h.Tools.Stat(path); stamp.IsExecutable() {
			return path
		}
	}
	return ""
}
