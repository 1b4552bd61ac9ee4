package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

func TestLock(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Lock(t.Context(), dir, func() { t.Error("waited for no one") })
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Lock(ctx, dir, cancel); !errors.Is(err, context.Canceled) {
		t.Errorf("a second lock gave %v", err)
	}
	if unlock, err = Lock(t.Context(), dir, unlock); err != nil {
		t.Fatal(err)
	}
	unlock()
}

func TestSweepTakesOnlyDeadFolders(t *testing.T) {
	parent := t.TempDir()
	temp := &TempDir{Parent: parent, Prefix: "x-"}
	live, err := temp.Path()
	if err = errors.Join(err, os.MkdirAll(parent+"/x-123/sub", 0o777), os.Mkdir(parent+"/x-checkout", 0o777)); err != nil {
		t.Fatal(err)
	}
	defer temp.Remove()
	temp.Sweep()
	for dir, want := range map[string]error{live: nil, parent + "/x-checkout": nil, parent + "/x-123": fs.ErrNotExist} {
		if _, err := os.Stat(dir); !errors.Is(err, want) {
			t.Errorf("%s: %v", dir, err)
		}
	}
}

func TestCopyRefusesToTruncate(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(Write(dir+"/a", []byte("a")), Write(dir+"/b", []byte("b"))); err != nil {
		t.Fatal(err)
	}
	err := Disk{}.Copy(dir+"/a", dir+"/b")
	if text, _ := os.ReadFile(dir + "/b"); !errors.Is(err, fs.ErrExist) || string(text) != "b" {
		t.Errorf("got %v, and b holds %q", err, text)
	}
}

// Each goroutine forks while the others write, which is when "text file busy" strikes.
func TestCreatedFileRunsAtOnce(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for g := range 8 {
		group.Go(func() {
			for i := range 40 {
				file := filepath.Join(dir, fmt.Sprint(g, "-", i))
				if err := errors.Join(Disk{}.Create(file, []byte("#!/bin/sh\n"), 0o755), exec.Command(file).Run()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
}
