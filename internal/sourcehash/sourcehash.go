// Package sourcehash computes a native program's source.hash. Members of a mesh
// compare it, so it must equal the C tool's to the bit: paths are hashed as they
// were written, editors' litter counts, and a folder listed twice counts twice.
package sourcehash

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"math"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// sharedPrefixes start the names of the packages that are in every hash.
var sharedPrefixes = []string{"mesh-worker", "mesh-abi", "mesh-ref"}

// A Hasher hashes the programs of one workspace, and reads the folders that they
// all share only once. It is not safe for concurrent use.
type Hasher struct {
	view   *snapshot.View
	shared []string            // sorted; read on first use
	after  map[int]hash.Cloner // the state after so many of the shared files
}

// New returns a Hasher of the workspace that view shows.
func New(view *snapshot.View) *Hasher { return &Hasher{view: view} }

// Sum returns 16 hex digits for the shared folders and dirs, which are relative
// to the root. A missing folder adds nothing.
func (h *Hasher) Sum(dirs ...string) (string, error) {
	if h.after == nil {
		if err := h.listShared(); err != nil {
			return "", err
		}
	}
	own, err := h.list(dirs)
	if err != nil {
		return "", err
	}
	// The shared files that sort before all of the program's start every hash alike.
	common := len(h.shared)
	if len(own) > 0 {
		common, _ = slices.BinarySearch(h.shared, own[0])
	}
	if h.after[common] == nil {
		state := sha256.New().(hash.Cloner)
		if err := h.feed(state, h.shared[:common]); err != nil {
			return "", err
		}
		h.after[common] = state
	}
	state, err := h.after[common].Clone()
	if err != nil {
		return "", err
	}
	own = append(own, h.shared[common:]...)
	slices.Sort(own)
	if err := h.feed(state, own); err != nil {
		return "", err
	}
	return hex.EncodeToString(state.Sum(nil)[:8]), nil
}

func (h *Hasher) listShared() error {
	entries, err := h.view.List("packages")
	if err != nil && !snapshot.Absent(err) {
		return err
	}
	var dirs []string
	for _, e := range entries {
		if slices.ContainsFunc(sharedPrefixes, func(p string) bool { return strings.HasPrefix(e.Name, p) }) {
			dirs = append(dirs, "packages/"+e.Name)
		}
	}
	if h.shared, err = h.list(dirs); err == nil {
		h.after = map[int]hash.Cloner{}
	}
	return err
}

// list returns the files that count under dirs, in byte order.
func (h *Hasher) list(dirs []string) ([]string, error) {
	var files []string
	for dirs = slices.Clone(dirs); len(dirs) > 0; dirs = dirs[1:] {
		entries, err := h.view.List(Rooted(dirs[0]))
		if err != nil && !snapshot.Absent(err) {
			return nil, err
		}
		for _, e := range entries {
			switch path := dirs[0] + "/" + e.Name; {
			case e.Type.IsDir() && e.Name != ".sexc":
				dirs = append(dirs, path)
			case e.Type.IsRegular() && counts(e.Name):
				files = append(files, path)
			}
		}
	}
	slices.Sort(files)
	return files, nil
}

func counts(name string) bool {
	return strings.HasSuffix(name, ".c") || strings.HasSuffix(name, ".h") || name == "sexc.json" || name == "program.toml"
}

func (h *Hasher) feed(state hash.Hash, files []string) error {
	for _, path := range files {
		data, err := h.view.Read(Rooted(path), math.MaxInt64)
		if err != nil {
			return err
		}
		state.Write([]byte(path + "\x00"))
		state.Write(data)
	}
	return nil
}

// Rooted returns the path at which a hashed folder is read. It is under the root
// even if it was written with a leading slash.
func Rooted(path string) string {
	if strings.HasPrefix(path, "/") {
		return "." + path
	}
	return path
}
