//go:build mage

package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Release builds archives of the binary for Linux and macOS, amd64 and arm64.
// They go in dist, or in MESH_DIST, with their checksums in SHA256SUMS.
func Release(ctx context.Context) error {
	dist := cmp.Or(os.Getenv("MESH_DIST"), "dist")
	described, _ := exec.CommandContext(ctx, "git", "describe", "--tags", "--always", "--dirty").Output()
	version := cmp.Or(strings.TrimSpace(string(described)), "devel")
	temp, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err := os.MkdirAll(dist, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64"} {
		goos, goarch, _ := strings.Cut(platform, "-")
		binary := filepath.Join(temp, "mesh-build-programs")
		if err := run(ctx, []string{"CGO_ENABLED=0", "GOOS=" + goos, "GOARCH=" + goarch}, "go", "build", "-trimpath", "-o", binary,
			"-ldflags=-s -w -X github.com/meshbuildprograms/mesh-build-programs/internal/cli.version="+version, "."); err != nil {
			return err
		}
		data, err := archive(binary, "LICENSE", "README.md")
		if err != nil {
			return err
		}
		name := "mesh-build-programs-" + platform + ".tar.gz"
		if err := os.WriteFile(filepath.Join(dist, name), data, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(dist, name))
	}
	return os.WriteFile(filepath.Join(dist, "SHA256SUMS"), sums, 0o666)
}

// archive packs an executable and documents, with no owner and no time.
func archive(executable string, documents ...string) ([]byte, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	w := tar.NewWriter(zip)
	for _, file := range append([]string{executable}, documents...) {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		header := &tar.Header{Name: filepath.Base(file), Size: int64(len(data)), Mode: 0o644, ModTime: time.Unix(0, 0)}
		if file == executable {
			header.Mode = 0o755
		}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), zip.Close())
	return packed.Bytes(), err
}
