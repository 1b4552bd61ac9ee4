package build

import (
	"context"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/graph"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/sourcehash"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// A job is what a build does for one program and its variants.
type job struct {
	*workspace.Program
	images     []image
	sourceHash string // if it is native
	step       *graph.Step
	results    []report.Result // once it is published
}

// An image is one that a job makes.
type image struct {
	catalog.Image
	origin catalog.Origin
	link   *node
}

// plan returns nil if there is nothing to do for p, or if p cannot be built.
func (b *builder) plan(ctx context.Context, p *workspace.Program) *job {
	if !b.say(p.Faults...) {
		wanted, manifest := b.Writes(p.Entry)
		if !manifest {
			return nil
		}
		j := &job{Program: p}
		faults := b.planSteps(ctx, j, wanted)
		if ctx.Err() != nil {
			return nil
		}
		if !b.say(faults...) {
			return j
		}
	}
	b.transcript.Failed = append(b.transcript.Failed, p.Name)
	return nil
}

func (b *builder) planSteps(ctx context.Context, j *job, wanted []catalog.Image) (faults diag.List) {
	if j.Has(workspace.Executable) {
		j.sourceHash, faults = SourceHash(b.Session, b.hasher, j.Program)
	}
	var checks []*toolchain.Task
	for _, slot := range wanted {
		request := toolchain.Request{Program: j.Name, Target: b.Target(slot), Workspace: b.workspace}
		if b.goal.Kind != "" && b.goal.Kind != request.Target.Kind {
			continue
		}
		check, origin, err := b.planImage(ctx, j.Program, slot, request)
		if err != nil {
			faults = append(faults, diag.From(err)...)
			continue
		}
		j.images, checks = append(j.images, image{Image: slot, origin: origin}), append(checks, check)
	}
	if b.Strictly(faults).HasError() {
		return faults
	}
	j.step = &graph.Step{Name: "publish " + j.Name, Try: func(ctx context.Context) (bool, error) { return true, b.publish(ctx, j) }}
	for i, check := range checks {
		j.images[i].link = b.runner.node(check.Inputs[0])
		j.step.Deps = append(j.step.Deps, &b.runner.node(check).Step)
	}
	return faults
}

// planImage returns the Task that checks an image. Its one input makes the image.
func (b *builder) planImage(ctx context.Context, p *workspace.Program, slot catalog.Image, r toolchain.Request) (check *toolchain.Task, origin catalog.Origin, err error) {
	if r.Closure, err = b.workspace.Closure(p, r.Target.Kind); err != nil {
		return nil, origin, err
	}
	tc, err := b.toolchain()
	if err != nil {
		return nil, origin, err
	}
	link, err := tc.Plan(ctx, r)
	if err != nil {
		return nil, origin, err
	}
	origin = catalog.Origin{Toolchain: tc.Name(), Sources: r.Closure.Sources, Settings: b.Settings(b.workspace, slot)}
	check, err = b.checkTask(p, slot, r, link)
	return check, origin, err
}

// Settings hashes what an image depends on beside its closure and the tools.
func (o Options) Settings(ws *workspace.Workspace, image catalog.Image) digest.Sum {
	settings := slices.Clone(ws.CFlags)
	if image == catalog.PTX {
		settings = append(settings, o.Arch)
	} else if image.Native() {
		settings = append(settings, ws.LDFlags...)
	}
	return digest.OfStrings(settings...)
}

// SourceHash returns the source.hash of a native program.
func SourceHash(s *Session, hasher *sourcehash.Hasher, p *workspace.Program) (hash string, faults diag.List) {
	dirs := []string{p.Dir()}
	for _, dir := range p.Manifest.HashAlso {
		if dirs = append(dirs, dir.Path); !s.Host.Sources.IsDir(sourcehash.Rooted(dir.Path)) {
			faults = append(faults, diag.Place{File: p.File, Line: dir.Line}.Warnf("hash-also: there is no folder %s, so it adds nothing to source.hash", dir.Path).
				WithFix("name a folder by its path from the workspace root"))
		}
	}
	hash, err := hasher.Sum(dirs...)
	return hash, append(faults, diag.From(err)...)
}
