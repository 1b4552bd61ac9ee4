//go:build mage

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/magefile/mage/mg"
)

// The linters are run at a version, so that their dependencies stay out of go.mod.
const (
	golangciLint = "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0"
	actionlint   = "github.com/rhysd/actionlint/cmd/actionlint@v1.7.12"
)

// Test runs all tests, with the race detector where there is a C compiler for it.
// A test that needs a tool from setup:tools skips without it. With CI set, those
// tools are installed first, and a missing one fails its test.
func Test(ctx context.Context) error {
	if os.Getenv("CI") != "" {
		mg.CtxDeps(ctx, SETUP.Tools)
	}
	args := []string{"go", "test", "-timeout=45m"}
	if cgo, _ := exec.CommandContext(ctx, "go", "env", "CGO_ENABLED").Output(); string(cgo) == "1\n" {
		args = append(args, "-race")
	}
	return run(ctx, nil, append(args, "./...")...)
}

// Lint runs go vet for Linux, macOS and the magefiles, golangci-lint and actionlint.
func Lint(ctx context.Context) error {
	for _, goos := range []string{"linux", "darwin"} {
		for _, tags := range []string{"", "mage"} {
			if err := run(ctx, []string{"GOOS=" + goos}, "go", "vet", "-tags="+tags, "./..."); err != nil {
				return err
			}
		}
	}
	for _, tags := range []string{"", "mage"} {
		if err := run(ctx, nil, "go", "run", golangciLint, "run", "--build-tags="+tags, "./..."); err != nil {
			return err
		}
	}
	return run(ctx, nil, "go", "run", actionlint, ".github/workflows/example.yml")
}

// run runs a command with more variables set. Mage's sh.Run would expand "$" in its arguments.
func run(ctx context.Context, env []string, command ...string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
