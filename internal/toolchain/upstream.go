package toolchain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// upstream is the Toolchain of sexc and mesh-ptx-link, called as the C tool calls
// them. sexc has its own idea of its inputs, so it runs every time, and only the
// link that follows it is cached.
type upstream struct {
	host   *Host
	sexc   string
	turn   sync.Mutex // nothing says that two may run in one workspace
	linker digest.Sum // the identity of mesh-ptx-link
	llvm   *LLVM      // links PTX if mesh-ptx-link is not installed
}

// upstreamTool finds a tool where the user said, or else beside us, or on PATH.
func (h *Host) upstreamTool(given, name string) string {
	if given != "" {
		return h.lookPath(given)
	}
	if beside := h.firstExecutable(filepath.Join(filepath.Dir(h.Self), name)); beside != "" {
		return beside
	}
	return h.lookPath(name)
}

// FindPTXLink returns the path of mesh-ptx-link, or "" if it is not installed.
func (h *Host) FindPTXLink() (string, error) {
	linker := h.upstreamTool(h.PTXLink, "mesh-ptx-link")
	if linker == "" && h.PTXLink != "" {
		return "", diag.Errorf("MESH_PTX_LINK=%s: there is no such executable", h.PTXLink).WithFix("correct it, or unset it to link with LLVM")
	}
	return linker, nil
}

func (u *upstream) Name() string { return "sexc" }

func (u *upstream) Plan(ctx context.Context, r Request) (*Task, error) {
	if r.Debug {
		return nil, errors.ErrUnsupported
	}
	if r.Target.Kind == workspace.Executable && r.Target.Triple != triple.Host() {
		return nil, diag.Errorf("sexc builds for this machine only, not for %s", r.Target.Triple).
			WithFix("set MESH_TOOLCHAIN=llvm, or unset MESH_NATIVE_TARGETS")
	}
	build := u.build(r)
	if r.Target.Kind != workspace.PTX {
		return build, nil
	}
	linker, err := u.host.FindPTXLink()
	if err != nil {
		return nil, err
	}
	if linker != "" {
		return u.link(r, linker, build)
	}
	if u.llvm == nil {
		if u.llvm, err = u.host.FindLLVM(ctx); err != nil {
			return nil, err
		}
	}
	m, err := u.llvm.machine(ctx, r.Target)
	if err != nil {
		return nil, err
	}
	return u.llvm.link(m, r, []*Task{build}), nil
}

func (u *upstream) build(r Request) *Task {
	h, pkg := u.host, r.Closure.Packages[0]
	id := strings.ReplaceAll(strings.TrimPrefix(pkg.Name, "@"), "/", "-")
	left := map[workspace.Kind]string{workspace.PTX: "ptx/" + id + ".bc", workspace.Wasm: "wasm/" + id + ".wasm", workspace.Executable: "bin/" + pkg.Bin}[pkg.Kind]
	left = h.Sources.Path(".sexc/out/release/" + left)
	return &Task{
		Name: stepName("sexc", r, pkg.Name), Label: "the bitcode of " + pkg.Name, Cost: time.Second, Output: filepath.Base(left),
		Run: func(ctx context.Context, job Job) (Outcome, error) {
			u.turn.Lock()
			defer u.turn.Unlock()
			unlock, err := atomicfile.Lock(ctx, h.Sources.Root(), func() {
				h.Notify(diag.Notef("waiting for another run to finish with sexc in %s", h.Sources.Root()))
			})
			if err != nil {
				return Outcome{}, err
			}
			defer unlock()
			log, err := h.run(ctx, command{
				what: "build " + pkg.Name, args: []string{u.sexc, "build", "-C", h.Sources.Root(), "--release", pkg.Name},
				temp: job.Dir, env: append(h.Env.only(upstreamEnv), "SEXC_PTX_ARCH="+r.Target.Arch),
			})
			if err != nil {
				return Outcome{}, err
			}
			data, err := snapshot.ReadFile(left, cache.MaxResult)
			if err != nil {
				return Outcome{}, diag.Errorf("sexc built %s, but its result cannot be used: %v", pkg.Name, err)
			}
			return Outcome{Log: log}, os.WriteFile(job.Output, data, 0o600)
		},
	}
}

func (u *upstream) link(r Request, linker string, bitcode *Task) (*Task, error) {
	h := u.host
	if u.linker == (digest.Sum{}) {
		// mesh-ptx-link runs whichever LLVM it finds, so all of those count as part of it.
		tools := []string{linker, h.lookPath(llvmLink), h.lookPath(opt), h.lookPath(llc)}
		for _, c := range h.candidates() {
			tools = append(tools, h.sibling(c, llvmLink), h.sibling(c, opt), h.sibling(c, llc))
		}
		identity, err := h.identity(h.parts(slices.DeleteFunc(tools, func(path string) bool { return path == "" })...))
		if err != nil {
			return nil, err
		}
		u.linker = identity
	}
	env, options := h.Env.only(upstreamEnv), []string{"--mcpu", r.Target.Arch, "-O3"}
	t := &Task{
		Name: stepName("link", r, r.Program), Cost: time.Second, Inputs: []*Task{bitcode}, Output: r.Program + ".link.ptx",
		Description: cache.Description{
			cache.Content("mesh-ptx-link", u.linker), cache.Content("the environment of mesh-ptx-link", digest.OfStrings(env...)),
			cache.Setting("MESH_PTX_ARCH", r.Target.Arch), cache.Recipe(append(options, revision)...),
		},
	}
	t.Run = func(ctx context.Context, job Job) (Outcome, error) {
		args := slices.Concat([]string{linker}, options, []string{"-o", job.Output}, job.Inputs)
		log, err := h.run(ctx, command{what: "link " + r.Program + " for ptx", args: args, temp: job.Dir, env: env})
		return inUsersTerms(t, job, Outcome{Log: log}, err)
	}
	return t, nil
}
