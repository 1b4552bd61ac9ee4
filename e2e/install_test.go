package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/native"
)

// tool runs a program in the developer's own environment, less our variables, and returns its output.
func tool(t *testing.T, dir string, env []string, command ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = dir
	for _, pair := range os.Environ() {
		if !strings.HasPrefix(pair, "MESH_") && !strings.HasPrefix(pair, "MAGEFILE_") && !strings.HasPrefix(pair, "GITHUB_") {
			cmd.Env = append(cmd.Env, pair)
		}
	}
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func mustRun(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	out, err := tool(t, dir, env, command...)
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, out)
	}
	return out
}

// clone returns a clone, by URL, of a repository that holds the files as they are now.
func clone(t *testing.T) string {
	t.Helper()
	need(t, "git")
	origin, dir := t.TempDir(), filepath.Join(t.TempDir(), "clone")
	git := []string{"GIT_DIR=" + origin, "GIT_WORK_TREE=" + repository}
	mustRun(t, repository, git[:1], "git", "init", "--quiet", "--bare")
	mustRun(t, repository, git, "git", "add", "--all")
	mustRun(t, repository, git, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false", "commit", "--quiet", "--message=test")
	mustRun(t, "", nil, "git", "clone", "--quiet", "file://"+origin, dir)
	return dir
}

func buildsAWorkspace(t *testing.T, program string) {
	t.Helper()
	s := baseSite(t)
	if s.command(program).finish(0); s.answer("cpu") != 105 {
		t.Errorf("%s built a cpu that answers %d, want 105", program, s.answer("cpu"))
	}
}

// One clone serves all of this: two mage commands cannot run in one folder at once.
func TestFreshClone(t *testing.T) {
	t.Parallel()
	dir, bin := clone(t), t.TempDir()
	env := []string{"MESH_CACHE_DIR=" + emptySite(t).cache, "MAGEFILE_CACHE=" + t.TempDir(), "GOBIN=" + bin}
	mustRun(t, dir, env, "go", "install", ".", "github.com/magefile/mage")
	mage := filepath.Join(bin, "mage")

	t.Run("go install", func(t *testing.T) { buildsAWorkspace(t, filepath.Join(bin, "mesh-build-programs")) })

	t.Run("the README's command", func(t *testing.T) {
		mustRun(t, dir, env, "go", "tool", "mage", "setup", "programs")
		sameTree(t, exampleCatalog(t), filepath.Join(dir, "testdata/workspace/out/programs"))
		if changes := mustRun(t, dir, nil, "git", "status", "--porcelain"); changes != "" {
			t.Errorf("git does not ignore:\n%s", changes)
		}
	})

	t.Run("every target", func(t *testing.T) {
		s := baseSite(t)
		env := append([]string{"MESH_ROOT=" + s.root}, env...)
		for _, c := range []struct{ targets, want string }{
			{"ptx:one gpu wasm:one cpu native:one worker", "gpu:TP cpu:TW worker:TBH both:"},
			{"clean variants", "gpu: both:TPW both-v:TPW"},
			{"clean ptx", "gpu:TP both:TP cpu:"},
			{"clean wasm native", "gpu: both:TW mac:TH"},
			{"clean program both-v check:one both", "gpu: both:TPW"},
			{"", "gpu:TP mac:TH"},
			{"check list doctor compdb clean:cache", "cpu:TW"},
		} {
			mustRun(t, dir, env, append([]string{mage}, strings.Fields(c.targets)...)...)
			for want := range strings.FieldsSeq(c.want) {
				if entry, files, _ := strings.Cut(want, ":"); letters(s.out(), entry) != files {
					t.Errorf("after mage %s, %s has %q, want %q", c.targets, entry, letters(s.out(), entry), files)
				}
			}
		}
		if out, err := tool(t, dir, env, mage, "program", "gpv"); fmt.Sprint(err) != "exit status 1" || !strings.Contains(out, `did you mean "gpu"`) {
			t.Errorf("an unknown name: %v\n%s", err, out)
		}
		if out := mustRun(t, dir, env, mage, "-h", "ptx:one"); !strings.Contains(out, "mage ptx:one <name>") {
			t.Errorf("mage -h ptx:one:\n%s", out)
		}
	})

	t.Run("release", func(t *testing.T) {
		mustRun(t, dir, env, mage, "release")
		sums := string(exampleFile(t, filepath.Join(dir, "dist", "SHA256SUMS")))
		for platform, triple := range map[string]string{
			"linux-amd64": "x86_64-unknown-linux-gnu", "linux-arm64": "aarch64-unknown-linux-gnu",
			"darwin-amd64": "x86_64-apple-darwin", "darwin-arm64": "aarch64-apple-darwin",
		} {
			name, unpacked := "mesh-build-programs-"+platform+".tar.gz", t.TempDir()
			archive, program := filepath.Join(dir, "dist", name), filepath.Join(unpacked, "mesh-build-programs")
			if !strings.Contains(sums, fmt.Sprintf("%x  %s\n", sha256.Sum256(exampleFile(t, archive)), name)) {
				t.Errorf("SHA256SUMS is wrong about %s", name)
			}
			mustRun(t, unpacked, nil, "tar", "-xzf", archive)
			must(t, native.Check(exampleFile(t, program), triple))
			if platform == runtime.GOOS+"-"+runtime.GOARCH {
				buildsAWorkspace(t, program)
			} else if qemu, err := exec.LookPath("qemu-" + strings.TrimSuffix(triple, "-unknown-linux-gnu")); err == nil {
				buildsAWorkspace(t, emptySite(t).script("emulated", "exec "+qemu+" "+program))
			}
		}
	})
}

const importingMagefile = `//go:build mage

package main

import (
	"context"
	"os"

	"github.com/magefile/mage/mg"

	// mage:import
	"github.com/meshbuildprograms/mesh-build-programs/magefiles/targets"
)

var Default = targets.Programs

func Ship(ctx context.Context) error {
	mg.CtxDeps(ctx, targets.Wasm, targets.Native, mg.F(targets.PTX.One, "gpu"))
	return os.CopyFS("shipped", os.DirFS("out/programs"))
}
`

// These are the steps of docs/teams.md.
func TestImportedIntoAnotherRepository(t *testing.T) {
	t.Parallel()
	const module = "github.com/meshbuildprograms/mesh-build-programs"
	s := baseSite(t)
	s.write("magefile.go", importingMagefile)
	env := []string{"MESH_CACHE_DIR=" + s.cache, "MAGEFILE_CACHE=" + t.TempDir()}
	mustRun(t, s.root, env, "go", "mod", "init", "example.com/mesh")
	mustRun(t, s.root, env, "go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+repository, "-tool=github.com/magefile/mage")
	mustRun(t, s.root, env, "go", "mod", "tidy")

	listed := mustRun(t, s.root, env, "go", "tool", "mage", "-l")
	for name, want := range map[string]bool{"programs*": true, "ptx:one": true, "clean:cache": true, "watch": true, "ship": true, "setup": false, "bench": false} {
		if strings.Contains(listed, "\n  "+name+" ") != want {
			t.Errorf("%s listed: want %v in\n%s", name, want, listed)
		}
	}
	mustRun(t, s.root, env, "go", "tool", "mage", "ship", "programs", "check")
	if got := letters(s.path("shipped"), "gpu") + " " + letters(s.path("shipped"), "both") + " " + letters(s.path("shipped"), "worker"); got != "TP TW TBH" {
		t.Errorf("shipped: %s", got)
	}
}
