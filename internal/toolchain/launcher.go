package toolchain

import (
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// FindLauncher returns the launcher's command, or nil if there is none. It may be a
// path with spaces in it, or else a name or path followed by arguments.
func (h *Host) FindLauncher() ([]string, error) {
	words := strings.Fields(h.Launcher)
	if len(words) == 0 {
		return nil, nil
	}
	if whole := h.lookPath(h.Launcher); whole != "" {
		return []string{whole}, nil
	}
	if words[0] = h.lookPath(words[0]); words[0] == "" {
		return nil, diag.Errorf("MESH_CC_LAUNCHER=%s: there is no such executable", h.Launcher).WithFix("install it, or unset MESH_CC_LAUNCHER")
	}
	return words, nil
}

// launched puts the launcher, if any, in front of a compile.
func (l *LLVM) launched(c command) (command, error) {
	h := l.host
	launcher, err := h.FindLauncher()
	if launcher == nil {
		return c, err
	}
	// A launcher preprocesses first, after which the preprocessor's flags are unused.
	c.args = slices.Concat(launcher, c.args, []string{"-Qunused-arguments"})
	// ccache's own shortcuts miss a header that shadows another, and a compiler
	// whose libraries changed. We would record its stale answer as ours.
	c.env = append(h.Env.only(launcherEnv), "CCACHE_NODIRECT=1", "CCACHE_COMPILERCHECK=string:"+l.Identity.String(), "SCCACHE_DIRECT=false")
	c.temp = ""
	return c, nil
}
