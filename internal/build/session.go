package build

import (
	"context"
	"io"
	"path/filepath"

	"github.com/meshbuildprograms/mesh-build-programs/internal/atomicfile"
	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/catalog"
	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
	"github.com/meshbuildprograms/mesh-build-programs/internal/report"
	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
	"github.com/meshbuildprograms/mesh-build-programs/internal/toolchain"
)

// A Session is what one run of any target works with: its views of the
// workspace, the tools and the catalog, the cache, and a scratch folder.
type Session struct {
	Options
	Host    *toolchain.Host
	Catalog *catalog.Catalog
	Report  *report.Reporter
}

// Open starts a Session. It writes nothing.
func Open(o Options, r *report.Reporter) *Session {
	notify := func(d diag.Diagnostic) { r.Say(d) }
	store := cache.Open(o.Cache, notify)
	s := &Session{Options: o, Report: r, Catalog: &catalog.Catalog{Retire: store.Retire}, Host: &toolchain.Host{
		Config: o.Tools, Cache: store, Notify: notify,
		Scratch: o.scratch(),
	}}
	s.look()
	return s
}

func (o Options) scratch() *atomicfile.TempDir {
	return &atomicfile.TempDir{Parent: o.TempDir, Prefix: "mesh-build-programs-"}
}

// look starts new views.
func (s *Session) look() {
	s.Host.Sources, s.Host.Tools, s.Catalog.View = s.view(s.Root), s.view("/"), s.view(s.Out)
}

// view starts a view of root, with the index of digests that was last saved for it.
func (s *Session) view(root string) *snapshot.View {
	return snapshot.New(root, s.Host.Cache.Load(stateKey("index", root)))
}

func (s *Session) saveIndex(view *snapshot.View) {
	if index := view.Index(); index != nil {
		s.Host.Cache.Save(stateKey("index", view.Root()), index)
	}
}

func (s *Session) views() []*snapshot.View {
	return []*snapshot.View{s.Host.Sources, s.Host.Tools, s.Catalog.View}
}

// Close ends the Session, and leaves nothing behind outside the cache.
func (s *Session) Close(ctx context.Context) {
	defer s.Report.Phase("close")()
	for _, view := range s.views() {
		s.saveIndex(view)
	}
	s.Host.Scratch.Remove()
	s.Host.Scratch.Sweep()
	s.Host.Cache.Close(ctx)
}

// stateKey names what the cache remembers about a folder of this machine.
func stateKey(what, dir string) cache.Key {
	abs, _ := filepath.Abs(dir)
	return cache.Key(digest.OfStrings(what, abs))
}

// Strictly returns list as it counts under the Options.
func (o Options) Strictly(list diag.List) diag.List {
	if o.Strict {
		return list.Strict()
	}
	return list
}

// Say reports our own diagnostics, and returns whether one of them is an error.
func (s *Session) Say(list ...diag.Diagnostic) (failed bool) {
	counted := s.Strictly(list)
	s.Report.Say(counted...)
	return counted.HasError()
}

// quiet returns the same Session with a Reporter of its own, which prints nothing.
func (s *Session) quiet() *Session {
	quiet := *s
	quiet.Report = report.New(report.Config{Stdout: io.Discard, Stderr: io.Discard})
	return &quiet
}
