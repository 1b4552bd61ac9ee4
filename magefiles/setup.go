//go:build mage

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/magefile/mage/mg"

	"github.com/meshbuildprograms/mesh-build-programs/internal/build"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cli"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/triple"
)

// SETUP holds setup:tools.
type SETUP mg.Namespace

// llvmVersions are those that we install and test, the preferred one first.
var llvmVersions = []string{"22", "19"}

func llvmPackages(version string) []string {
	return []string{"clang-" + version, "lld-" + version, "llvm-" + version}
}

// Setup installs LLVM with apt or Homebrew, unless a usable one is there.
// Where it has neither, it says what to install.
func Setup(ctx context.Context) error {
	found, missing := usableLLVM(ctx)
	switch {
	case missing == nil:
		fmt.Fprintln(os.Stderr, "setup: found", found)
		return nil
	case os.Getenv("MESH_LLVM") != "": // installing would not change what that folder holds
		return withFix(missing)
	}
	if err := installLLVM(ctx); err != nil {
		return errors.Join(err, withFix(missing))
	}
	if found, missing = usableLLVM(ctx); missing != nil {
		return withFix(missing)
	}
	fmt.Fprintln(os.Stderr, "setup: installed", found)
	return nil
}

func usableLLVM(ctx context.Context) (name string, err error) {
	options, err := cli.Options()
	if err != nil {
		return "", err
	}
	s := build.Open(options, report.New(report.Config{Stdout: os.Stdout, Stderr: os.Stderr}))
	defer s.Close(ctx)
	llvm, err := s.Host.FindLLVM(ctx)
	if err != nil {
		return "", err
	}
	return llvm.Name() + " at " + llvm.Clang(), llvm.Supports(ctx, s.Target(catalog.Image(triple.Host())))
}

func withFix(err error) error {
	d := diag.From(err)[0]
	return errors.New(strings.Join(slices.Concat([]string{d.Error()}, d.Details, []string{"fix: " + d.Fix}), "\n  "))
}

func installLLVM(ctx context.Context) error {
	switch {
	case onPath("apt-get"):
		if err := apt(ctx, "update"); err != nil {
			return err
		}
		for _, version := range llvmVersions {
			if packages := llvmPackages(version); exec.CommandContext(ctx, "apt-cache", append([]string{"show"}, packages...)...).Run() == nil {
				return aptInstall(ctx, append(packages, "libc6-dev")...)
			}
		}
		return fmt.Errorf("apt offers none of LLVM %s", strings.Join(llvmVersions, " and "))
	case onPath("brew"):
		return run(ctx, nil, "brew", "install", "llvm", "lld")
	}
	return errors.New("this machine has neither apt nor Homebrew")
}

// Tools installs, with apt, all that the tests and the benchmark run.
// That is LLVM 19 and 22, clangd, ninja, nginx, ccache, distcc, qemu-user and a
// cross sysroot. Debian starts nginx on port 80 when it installs it.
func (SETUP) Tools(ctx context.Context) error {
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[runtime.GOARCH]
	packages := []string{"git", "procps", "gcc", "libc6-dev", "clangd-19", "ninja-build", "nginx", "ccache", "distcc", "qemu-user", "crossbuild-essential-" + other}
	for _, version := range llvmVersions {
		packages = append(packages, llvmPackages(version)...)
	}
	if !onPath("apt-get") {
		return fmt.Errorf("this machine has no apt; install its like of: %s", strings.Join(packages, " "))
	}
	packages = slices.DeleteFunc(packages, func(name string) bool {
		status, _ := exec.CommandContext(ctx, "dpkg-query", "--show", "--showformat=${db:Status-Status}", name).Output()
		return string(status) == "installed"
	})
	if len(packages) == 0 {
		return nil
	}
	if err := apt(ctx, "update"); err != nil {
		return err
	}
	return aptInstall(ctx, packages...)
}

func aptInstall(ctx context.Context, packages ...string) error {
	return apt(ctx, append([]string{"install", "--yes", "--no-install-recommends"}, packages...)...)
}

func apt(ctx context.Context, args ...string) error {
	command := append([]string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"}, args...)
	if os.Geteuid() != 0 {
		command = append([]string{"sudo"}, command...)
	}
	fmt.Fprintln(os.Stderr, "setup:", strings.Join(command, " "))
	return run(ctx, nil, command...)
}

func onPath(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}
