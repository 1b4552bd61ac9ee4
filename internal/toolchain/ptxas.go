package toolchain

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// ErrNotAssembled says that ptxas had no opinion of an image.
var ErrNotAssembled = errors.New("not assembled")

// PTXAs returns the path of NVIDIA's assembler, or "" if it is not on PATH.
func (h *Host) PTXAs() string { return h.lookPath("ptxas") }

// Assemble has ptxas assemble a PTX file. If ptxas is missing, or too old or too
// new for the file, the error is an ErrNotAssembled that says so.
func (h *Host) Assemble(ctx context.Context, file, arch string) error {
	if h.PTXAs() == "" {
		return fmt.Errorf("%w: ptxas is not on PATH", ErrNotAssembled)
	}
	dir, err := h.Scratch.Path()
	if err != nil {
		return err
	}
	args := []string{h.PTXAs(), "--gpu-name", arch, "--output-file", filepath.Join(dir, "image.cubin"), operand(file)}
	switch out, err := h.run(ctx, command{what: "assemble " + file, args: args, temp: dir}); {
	case strings.Contains(out, "is not defined for option 'gpu-name'"):
		return fmt.Errorf("%w: this ptxas does not know %s", ErrNotAssembled, arch)
	case strings.Contains(out, "Unsupported .version"):
		return fmt.Errorf("%w: this ptxas is too old for that version of PTX", ErrNotAssembled)
	default:
		return err
	}
}
