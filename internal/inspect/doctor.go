package inspect

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

type doctor struct{ *build.Session }

// Doctor shows what a build would use, and how to get whatever it would lack.
func Doctor(ctx context.Context, s *build.Session, _ []string) {
	d := doctor{s}
	d.workspace()
	d.toolchain(ctx)
	if ptxas := s.Host.PTXAs(); ptxas != "" {
		d.tell("ptxas", nil, "%s; check assembles PTX with it", ptxas)
	} else {
		s.Report.Finding(report.Finding{Topic: "ptxas", OK: true, Text: "not on PATH; it is optional, and lets check assemble PTX",
			Fix: "micromamba install -c conda-forge cuda-nvcc-tools"})
	}
	if s.Tools.Launcher != "" {
		launcher, err := s.Host.FindLauncher()
		d.tell("launcher", err, "%s", strings.Join(launcher, " "))
	}
	d.tell("cache", writable(s.Cache.Dir, "MESH_CACHE_DIR"), "%s, %s of %s", s.Cache.Dir, report.Size(s.Host.Cache.Size()), report.Size(s.Cache.Max))
	if s.Cache.RemoteURL != "" {
		use := map[bool]string{false: "read only", true: "read and written"}[s.Cache.RemoteWrite]
		d.tell("remote", s.Host.Cache.Ping(ctx), "%s, %s", s.Cache.Remote(), use)
	}
	names, err := s.Catalog.Names()
	if err == nil {
		err = writable(s.Out, "MESH_PROGRAMS_OUT")
	}
	d.tell("catalog", err, "%s, %s", s.Out, report.Count(len(names), "entry"))
}

// tell reports the text, or else what is wrong.
func (d doctor) tell(topic string, err error, format string, args ...any) {
	if err == nil {
		d.Report.Finding(report.Finding{Topic: topic, OK: true, Text: fmt.Sprintf(format, args...)})
	}
	for _, fault := range diag.From(err) {
		if fault.Severity != diag.Note {
			d.Report.Finding(report.Finding{Topic: topic, Text: strings.Join(append([]string{fault.Error()}, fault.Details...), "; "), Fix: fault.Fix})
		}
	}
}

func (d doctor) workspace() {
	ws, err := workspace.Scan(d.Host.Sources)
	switch {
	case err != nil:
		d.tell("workspace", err, "")
	case !ws.Whole():
		d.tell("workspace", diag.Errorf("%s has errors", d.Root).WithFix("the target list shows them"), "")
	default:
		d.tell("workspace", nil, "%s, named %q: %s in %s", d.Root, ws.Name, report.Count(len(ws.Programs), "program"), report.Count(len(ws.Packages), "package"))
	}
}

func (d doctor) toolchain(ctx context.Context) {
	tc, why, err := d.Host.Choose(ctx)
	if err != nil {
		d.tell("toolchain", err, "")
		return
	}
	d.tell("toolchain", nil, "%s, because %s", tc.Name(), why)
	llvm, ok := tc.(*toolchain.LLVM)
	if !ok {
		linker, err := d.Host.FindPTXLink()
		if linker != "" || err != nil {
			d.tell("ptx link", err, "%s", linker)
			return
		}
		if llvm, err = d.Host.FindLLVM(ctx); err != nil {
			d.tell("ptx link", err, "")
			return
		}
		d.tell("ptx link", nil, "%s, because mesh-ptx-link is not installed", llvm.Name())
	}
	chosen := map[bool]string{false: "the newest usable installation", true: "from MESH_LLVM"}[d.Tools.LLVM != ""]
	d.tell("clang", nil, "%s, %s", llvm.Clang(), chosen)
	arches, err := llvm.Arches(ctx)
	d.tell("arches", err, "%s", strings.Join(arches, " "))
	d.tell("ptx", llvm.Supports(ctx, d.Target(catalog.PTX)), "builds for %s", d.Arch)
	for _, t := range d.Triples {
		d.tell("native", llvm.Supports(ctx, d.Target(catalog.Image(t))), "builds for %s", t)
	}
}

// writable returns why we could not make or change the folder that a variable sets.
func writable(dir, variable string) error {
	nearest := dir
	err := unix.Access(nearest+"/.", unix.W_OK)
	for errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
		err = unix.Access(nearest+"/.", unix.W_OK)
	}
	if err != nil {
		return diag.Errorf("cannot write to %s: %v", dir, err).WithFix("set %s to a folder that you can write to", variable)
	}
	return nil
}
