package build

import (
	"context"
	"os"
	"slices"

	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// Clean removes the entries that the workspace published: all, or those of the
// programs named. Files that it did not put there stay.
func Clean(ctx context.Context, s *Session, names []string) {
	if _, err := os.Stat(s.Out); snapshot.Absent(err) {
		s.DryRun = true // there is nothing to remove, so make no catalog to lock
	}
	ws, unlock, err := s.scanLocked(ctx)
	if err != nil {
		s.fail(ctx, err)
		return
	}
	defer unlock()
	programs, faults := ws.Select(names)
	s.Say(faults...)
	present, err := s.Catalog.Names()
	s.Report.Fail(err)
	if len(names) > 0 || ws.Name == "" {
		present = nil
		for _, p := range programs {
			for _, e := range p.Entries() {
				present = append(present, e.Name)
			}
		}
		slices.Sort(present)
	}
	count := 0
	for _, name := range slices.Compact(present) {
		entry := s.Catalog.Entry(name)
		if !entry.Of(ws.Name) {
			continue
		}
		if !s.DryRun {
			if err := s.Catalog.Publish(catalog.Removal(entry)); err != nil {
				s.Report.Fail(err)
				continue
			}
		}
		count++
		s.Say(s.removed(s.Catalog.Path(name), "this workspace published it"))
	}
	if count == 0 {
		s.Report.Status("%s holds nothing to remove that this workspace published", s.Out)
	}
}

// CleanCache empties the cache on this machine.
func CleanCache(_ context.Context, s *Session, _ []string) {
	size := report.Size(s.Host.Cache.Size())
	if s.DryRun {
		s.Report.Would(report.Step{Name: "remove " + size + " from the cache " + s.Cache.Dir})
	} else if err := s.Host.Cache.Clear(); err != nil {
		s.Report.Fail(err)
	} else {
		s.Report.Status("removed %s from the cache %s", size, s.Cache.Dir)
	}
}
