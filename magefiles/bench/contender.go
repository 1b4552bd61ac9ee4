package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A contender is a build tool with a copy of a workspace to itself.
type contender struct {
	command []string
	env     []string
	dir     string // where it runs
	root    string // the workspace
	cache   string // empty for ninja
	edits   int
	mayFail bool
	// watchMemory has run poll the process. That takes time, so it is off unless needed.
	watchMemory bool
}

// A sample is one timed run.
type sample struct {
	took    time.Duration
	ownPeak int64 // bytes resident in the tool itself
	anyPeak int64 // in the largest of it and its children
	output  string
}

func (c *contender) cmd(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.command[0], slices.Concat(c.command[1:], args)...)
	cmd.Dir, cmd.Env = c.dir, slices.Concat(c.env, []string{"MESH_ROOT=" + c.root, "MESH_CACHE_DIR=" + c.cache})
	return cmd
}

func (c *contender) run(ctx context.Context) (s sample, err error) {
	var output bytes.Buffer
	cmd := c.cmd(ctx)
	cmd.Stdout, cmd.Stderr = &output, &output
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return s, err
	}
	done, peak := make(chan struct{}), make(chan int64, 1)
	if c.watchMemory {
		go func() { peak <- peakMemory(cmd.Process.Pid, done) }()
	} else {
		peak <- 0
	}
	err = cmd.Wait()
	s.took = time.Since(start)
	close(done)
	if err != nil && !c.mayFail {
		return s, fmt.Errorf("%s: %w\n%s", cmd, err, &output)
	}
	s.ownPeak, s.anyPeak, s.output = <-peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10, output.String()
	return s, nil
}

// peakMemory follows the high-water mark that Linux keeps for a process, since
// the usage that wait reports includes its children.
func peakMemory(pid int, done <-chan struct{}) (peak int64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
			kib, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
			peak = max(peak, kib<<10)
		}
		select {
		case <-done:
			return peak
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// A change prepares a contender's workspace for a run.
type change func(*contender) error

func nothing(*contender) error { return nil }

func removeOutputs(c *contender) error { return os.RemoveAll(filepath.Join(c.root, "out")) }

func removeAll(c *contender) error { return errors.Join(removeOutputs(c), os.RemoveAll(c.cache)) }

func (c *contender) replace(file, old, with string) error {
	file = filepath.Join(c.root, file)
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return os.WriteFile(file, bytes.Replace(text, []byte(old), []byte(with), 1), 0o666)
}

func editProgram(c *contender) error {
	c.edits++
	return c.replace(editedSource, "/*edit*/", fmt.Sprintf("/*edit*/ %du +", c.edits))
}

func commentHeader(c *contender) error {
	return c.replace(commonHeader, "#pragma once\n", "#pragma once\n/* a comment */\n")
}

func touchAll(c *contender) error {
	return filepath.WalkDir(c.root, func(file string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.Name() == "out":
			return fs.SkipDir
		}
		return os.Chtimes(file, time.Time{}, time.Now())
	})
}

// checkOutAgain moves the contender to a new copy of its sources, with no outputs.
func checkOutAgain(c *contender) error {
	c.edits++
	fresh := filepath.Join(filepath.Dir(c.root), fmt.Sprint("checkout", c.edits))
	if err := errors.Join(removeOutputs(c), os.CopyFS(fresh, os.DirFS(c.root)), os.RemoveAll(c.root)); err != nil {
		return err
	}
	c.root, c.dir = fresh, fresh
	return nil
}

// race runs the contenders in turn, each after the change, for so many rounds,
// and returns each one's median run. The order rotates from round to round.
func race(ctx context.Context, rounds int, prepare change, contenders ...*contender) ([]sample, error) {
	samples := make([][]sample, len(contenders))
	for round := range rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			if err := prepare(contenders[i]); err != nil {
				return nil, err
			}
			syscall.Sync() //nolint:errcheck // so that no one pays for another's writes; it cannot fail on Linux
			time.Sleep(50 * time.Millisecond)
			s, err := contenders[i].run(ctx)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], s)
		}
	}
	medians := make([]sample, len(contenders))
	for i, runs := range samples {
		slices.SortFunc(runs, func(a, b sample) int { return int(a.took - b.took) })
		medians[i] = runs[len(runs)/2]
	}
	return medians, nil
}
