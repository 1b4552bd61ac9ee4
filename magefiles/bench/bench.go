// Package bench times the installed binary beside ninja, on generated workspaces,
// with the same compiler and job count. It gives a Markdown report and a chart.
package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
)

// Config says what to measure with.
type Config struct {
	Options  build.Options
	Rounds   int      // of each slow case; quick ones get more
	Parts    []string // of "real", "wide", "remote", "watch" and "mage"; none for all
	Progress io.Writer
}

type bench struct {
	Config
	dir, binary string
	env         []string
	text        strings.Builder
	bars        []group
}

// Run measures, and returns the report and the chart.
func Run(ctx context.Context, config Config) (markdown, svg string, err error) {
	b := &bench{Config: config}
	if b.dir, err = os.MkdirTemp("", "bench"); err != nil {
		return "", "", err
	}
	defer os.RemoveAll(b.dir)
	b.binary = filepath.Join(b.dir, "mesh-build-programs")
	b.env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MESH_") }),
		"MESH_TOOLCHAIN=llvm", "MESH_LLVM="+b.Options.Tools.LLVM, "MESH_JOBS="+strconv.Itoa(b.Options.Jobs), "GOBIN="+b.dir)
	if _, err := b.output(ctx, "go", "install", ".", "github.com/magefile/mage"); err != nil {
		return "", "", err
	}
	if err := b.describeMachine(ctx); err != nil {
		return "", "", err
	}
	for _, part := range []struct {
		name string
		run  func(context.Context) error
	}{{"real", b.real}, {"wide", b.wide}, {"remote", b.remote}, {"watch", b.watch}, {"mage", b.mage}} {
		if len(b.Parts) == 0 || slices.Contains(b.Parts, part.name) {
			if err := part.run(ctx); err != nil {
				return "", "", fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return b.text.String(), chart(b.bars), nil
}

func (b *bench) output(ctx context.Context, command ...string) (string, error) {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stderr = b.env, b.Progress
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// say adds a line to the report.
func (b *bench) say(format string, args ...any) {
	fmt.Fprintf(io.MultiWriter(&b.text, b.Progress), format+"\n", args...)
}

func (b *bench) session(root string) *build.Session {
	o := b.Options
	o.Root, o.Cache.Dir = root, filepath.Join(b.dir, "planning")
	return build.Open(o, report.New(report.Config{Stdout: b.Progress, Stderr: b.Progress}))
}

func (b *bench) describeMachine(ctx context.Context) error {
	s := b.session(b.dir)
	defer s.Close(ctx)
	llvm, err := s.Host.FindLLVM(ctx)
	if err != nil {
		return err
	}
	ninja, err := b.output(ctx, "ninja", "--version")
	if err != nil {
		return fmt.Errorf("%w; mage setup:tools installs it", err)
	}
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, cpu, _ := strings.Cut(string(info), "model name\t: ")
	cpu, _, _ = strings.Cut(cpu, "\n")
	b.say("%s, %d CPUs, %s/%s; %s, ninja %s, %s; %d jobs.", cpu, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, llvm.Name(), ninja, runtime.Version(), b.Options.Jobs)
	b.say("Medians of %d runs, and of %d for an edit and for nothing changed.", b.Rounds, b.quickRounds())
	return nil
}

func (b *bench) quickRounds() int { return 4*b.Rounds + 1 }

// ours returns our binary with a new copy of a workspace, and an empty cache.
func (b *bench) ours(t tree) (*contender, error) {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return nil, err
	}
	root := filepath.Join(dir, "checkout")
	return &contender{command: []string{b.binary}, env: slices.Clone(b.env), dir: root, root: root, cache: filepath.Join(dir, "cache")}, t.write(root)
}

func (b *bench) ninja(ctx context.Context, t tree, cToolRecipe bool) (*contender, error) {
	c, err := b.ours(t)
	if err != nil {
		return nil, err
	}
	c.command, c.cache = []string{"ninja", "-j", strconv.Itoa(b.Options.Jobs)}, ""
	s := b.session(c.root)
	defer s.Close(ctx)
	return c, writeNinja(ctx, s, cToolRecipe)
}
