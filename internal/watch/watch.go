// Package watch repeats a build whenever something that it read has changed.
// File events only wake it. Whether to build is asked of the last build's view of
// the workspace, which holds no output, so a build cannot trigger the next.
package watch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

const (
	// quiet lets an editor finish a save, which may be several events.
	quiet = 15 * time.Millisecond
	// patience ends that wait if events keep coming.
	patience = 60 * time.Millisecond
	// poll covers what sends no events: network file systems, and folders past
	// the system's limit on watches.
	poll = time.Second
)

// Run calls build, and again after each change, until ctx ends. It calls idle
// each time it starts to wait.
func Run(ctx context.Context, build func() *snapshot.View, idle func()) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch for changes: %w", err)
	}
	defer watcher.Close()
	for ctx.Err() == nil {
		view := build()
		follow(watcher, view)
		// Asking before the first wait catches an edit made during the build.
		for waited := false; ctx.Err() == nil && !view.Changed(); waited = true {
			if !waited {
				idle()
			}
			wait(ctx, watcher)
		}
	}
	return nil
}

// follow watches each folder in which a change could touch what view has read.
func follow(watcher *fsnotify.Watcher, view *snapshot.View) {
	sightings, _ := view.Sightings()
	watched := map[string]bool{}
	add := func(dir string) {
		if !watched[dir] {
			watched[dir] = true
			_ = watcher.Add(dir) // a missing folder's arrival shows in its parent; polling covers the rest
		}
	}
	for _, s := range sightings {
		if add(filepath.Dir(s.Path)); s.Stamp.IsDir() {
			add(filepath.Clean(s.Path))
		} else if info, err := os.Lstat(s.Path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if resolved, err := filepath.EvalSymlinks(s.Path); err == nil {
				add(filepath.Dir(resolved))
			}
		}
	}
}

// wait returns when events have come and paused, or it is time to poll.
func wait(ctx context.Context, watcher *fsnotify.Watcher) {
	timer := time.NewTimer(poll)
	defer timer.Stop()
	var first time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
			return
		case <-watcher.Events:
		case <-watcher.Errors: //nolint:errcheck // events were lost, which is only a reason to look
		}
		if first.IsZero() {
			first = time.Now()
		}
		timer.Reset(min(quiet, patience-time.Since(first)))
	}
}
