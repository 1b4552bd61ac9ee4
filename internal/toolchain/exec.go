package toolchain

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// A command is one run of a tool. No shell ever sees it.
type command struct {
	what string // ends "cannot ...", if it fails
	args []string
	dir  string // where it runs; empty for our own folder
	temp string // its TMPDIR, so that what it leaves when killed goes with ours
	env  Env    // added to the base
}

// run returns all that the tool printed. If it fails, the error holds that too.
func (h *Host) run(ctx context.Context, c command) (string, error) {
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir = c.dir
	cmd.Env = slices.Concat(h.Env.only(baseEnv), fixedEnv)
	if c.temp != "" {
		cmd.Env = append(cmd.Env, "TMPDIR="+c.temp)
	}
	cmd.Env = append(cmd.Env, c.env...)
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &output
	// A tool gets a process group of its own, so that we can stop its children too.
	cmd.SysProcAttr = processAttributes()
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 300 * time.Millisecond // a launcher's server may keep our pipe open

	err := cmd.Run()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		fault := diag.Errorf("cannot %s: %s: %v", c.what, filepath.Base(c.args[0]), err)
		fault.Output = output.String()
		return fault.Output, fault
	}
	return output.String(), nil
}

// longCommand is the length from which arguments go in a file. It is far below
// any system's limit, and far above what most commands need.
const longCommand = 64 << 10

// fitted returns args, or if they are long the name of a response file in dir that holds them.
func fitted(dir string, args []string) ([]string, error) {
	length := 0
	for _, arg := range args {
		length += len(arg) + 1
	}
	if length < longCommand {
		return args, nil
	}
	var text bytes.Buffer
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, arg := range args {
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	file := filepath.Join(dir, "arguments")
	return []string{"@" + file}, os.WriteFile(file, text.Bytes(), 0o600)
}

// operand spells a relative path so that no tool takes it for an option.
func operand(path string) string {
	if strings.IndexAny(path, "-@=$") == 0 {
		return "./" + path
	}
	return path
}
