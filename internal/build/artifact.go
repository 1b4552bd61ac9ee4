package build

import (
	"os"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
	"github.com/meshbuildprograms/mesh-build-programs/internal/digest"
)

// keptInMemory is the size up to which a cached result waits in memory. Most are
// never needed as files, since the step that reads them is cached too.
const keptInMemory = 64 << 10

// An artifact is a step's result. It is the run's own copy, in memory or in the
// scratch folder, so the cache may be deleted at any moment.
type artifact struct {
	sum   digest.Sum
	file  string                 // if it was made in this run
	data  []byte                 // or else, if it is small
	spill func() (string, error) // writes a cached result to a file, once
}

func (s *Session) hold(found cache.Result, name string) (*artifact, error) {
	a := &artifact{sum: found.Sum, data: found.Data}
	a.spill = sync.OnceValues(func() (string, error) {
		file, err := s.scratchPath("-" + name)
		if err != nil {
			return "", err
		}
		return file, os.WriteFile(file, a.data, 0o600)
	})
	if len(a.data) <= keptInMemory {
		return a, nil
	}
	file, err := a.spill()
	return &artifact{sum: a.sum, file: file}, err
}

func (a *artifact) path() (string, error) {
	if a.file != "" {
		return a.file, nil
	}
	return a.spill()
}

func (a *artifact) bytes() ([]byte, error) {
	if a.file != "" {
		return os.ReadFile(a.file)
	}
	return a.data, nil
}
