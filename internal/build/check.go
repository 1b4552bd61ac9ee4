package build

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
	"github.com/meshbuildprograms/mesh-build-programs/internal/verify"
	"github.com/meshbuildprograms/mesh-build-programs/internal/workspace"
)

// checkTask returns the Task that judges what link makes. A pass is cached like
// any result, but by the digest of this very program, and never shared.
func (b *builder) checkTask(p *workspace.Program, slot catalog.Image, r toolchain.Request, link *toolchain.Task) (*toolchain.Task, error) {
	checker, err := b.Host.Tools.Sum(b.Tools.Self)
	if err != nil {
		return nil, fmt.Errorf("cannot read this program's own file: %w", err)
	}
	description := cache.Description{cache.Content("the checker", checker), cache.Setting("the kind of image", string(slot))}
	judges := wasmJudges(p.Entries()...)
	switch slot {
	case catalog.PTX:
		description = append(description, cache.Setting("MESH_PTX_ARCH", b.Arch))
	case catalog.Wasm:
		for _, j := range judges {
			description = append(description, cache.Setting("the limits in "+j.File, fmt.Sprintf("%+v", j.Limits)))
		}
	}
	judge := func(ctx context.Context, image []byte) []verify.Fault {
		return verify.Image(ctx, slot, slot.File(p.Name), image, b.Arch, judges...)
	}
	return &toolchain.Task{
		Name: fmt.Sprintf("check %s %s", r.Target, p.Name), Cost: time.Millisecond,
		Inputs: []*toolchain.Task{link}, Description: description, Local: true,
		Run: func(ctx context.Context, job toolchain.Job) (toolchain.Outcome, error) {
			image, err := os.ReadFile(job.Inputs[0])
			if err != nil {
				return toolchain.Outcome{}, err
			}
			if faults := judge(ctx, image); faults != nil {
				return toolchain.Outcome{}, verify.Tell(b.trace(ctx, r, faults, judge), b.sources(r))
			}
			return toolchain.Outcome{}, ctx.Err()
		},
	}, nil
}

func wasmJudges(entries ...workspace.Entry) (judges []verify.Judge) {
	for _, e := range entries {
		if e.Has(workspace.Wasm) {
			judges = append(judges, verify.JudgeOf(e.File, e.Manifest))
		}
	}
	return judges
}

// trace finds the C lines behind faults: it builds the image again with line
// tables, and judges that. Only a failed build pays for it. If it comes to
// nothing, the faults stay as they were.
func (b *builder) trace(ctx context.Context, r toolchain.Request, faults []verify.Fault, judge func(context.Context, []byte) []verify.Fault) []verify.Fault {
	traceable := func(f verify.Fault) bool { return f.Traceable }
	if !slices.ContainsFunc(faults, traceable) {
		return faults
	}
	b.planning.Lock()
	defer b.planning.Unlock()
	tc, _ := b.toolchain()
	r.Debug = true
	link, err := tc.Plan(ctx, r)
	if err != nil {
		return faults
	}
	// These steps run in the one job slot that the check holds, and in silence.
	runner := newRunner(b.quiet(), new(transcript))
	n := runner.node(link)
	if runner.run(ctx, 1, &n.Step); n.Err() != nil {
		return faults
	}
	image, _ := n.result.bytes()
	traced := slices.DeleteFunc(judge(ctx, image), func(f verify.Fault) bool { return !f.Traceable })
	if len(traced) == 0 {
		return faults
	}
	return append(slices.DeleteFunc(faults, traceable), traced...)
}

func (b *builder) sources(r toolchain.Request) verify.Sources {
	s := verify.Sources{Read: func(file string) []byte {
		text, _ := b.Host.Sources.Read(file, cache.MaxResult) // without it, the line is only named
		return text
	}}
	for _, pkg := range r.Closure.Packages {
		s.Flags = append(s.Flags, verify.Flags{File: pkg.File(), CFlags: pkg.CFlags})
	}
	s.Flags = append(s.Flags, verify.Flags{File: "sexc.json", CFlags: b.workspace.CFlags})
	return s
}
