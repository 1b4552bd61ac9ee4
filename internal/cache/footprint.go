package cache

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/meshbuildprograms/mesh-build-programs/internal/snapshot"
)

// A Footprint is what a tool turned out to depend on, which is known only once
// it has run. Files alone would miss a header that appears earlier on the
// include path, so it also holds where the tool looked, and for what.
type Footprint struct {
	Files []string `json:"files,omitempty"` // read: their content counts
	Dirs  []string `json:"dirs,omitempty"`  // searched: which of the Names each holds counts
	Names []string `json:"names,omitempty"`
	Paths []string `json:"paths,omitempty"` // looked for: whether each is there counts
	Trees []string `json:"trees,omitempty"` // searched for names we cannot know: every name counts
}

func (f Footprint) equal(g Footprint) bool {
	return slices.Equal(f.Files, g.Files) && slices.Equal(f.Dirs, g.Dirs) &&
		slices.Equal(f.Names, g.Names) && slices.Equal(f.Paths, g.Paths) && slices.Equal(f.Trees, g.Trees)
}

// describe returns d followed by the present state of the Footprint, and the
// paths that it consulted.
func (f Footprint) describe(d Description, view *snapshot.View) (full Description, consulted []string) {
	s := survey{view: view, lines: slices.Clone(d), listed: make(map[string]bool, len(f.Files)), wanted: map[string]bool{}}
	for _, file := range f.Files {
		value := ""
		if sum, err := view.Sum(file); err == nil {
			value = sum.String()
		}
		s.consulted = append(s.consulted, file)
		s.add(file, value)
	}
	var indirect []string
	for _, name := range f.Names {
		if name != path.Clean(name) || path.IsAbs(name) || strings.HasPrefix(name, "../") {
			indirect = append(indirect, name)
			continue
		}
		for s.wanted[name] = true; strings.Contains(name, "/"); s.wanted[name+"/"] = true {
			name = path.Dir(name)
		}
	}
	for _, dir := range f.Dirs {
		s.search(dir, "")
		for _, name := range indirect {
			if !path.IsAbs(name) {
				name = dir + "/" + name
			}
			s.probe(name)
		}
	}
	for _, file := range f.Paths {
		s.probe(file)
	}
	for _, dir := range f.Trees {
		s.walk(dir, nil)
	}
	return s.lines, s.consulted
}

// held reports whether the tool that left this Footprint, and started at since,
// must have seen just what view shows.
func (f Footprint) held(consulted []string, view *snapshot.View, since time.Time) bool {
	for _, file := range f.Files {
		if _, err := view.Sum(file); err != nil {
			return false
		}
	}
	return !slices.ContainsFunc(consulted, func(p string) bool { return !view.Held(p, since) })
}

// present is the value of a file that counts by its name alone.
const present = "present"

// A survey turns a Footprint into lines. It goes through folders' listings, not
// through every pair of folder and name: a closure has seventy include folders
// of a header or two each.
type survey struct {
	view      *snapshot.View
	wanted    map[string]bool // the names, and their folders with a final slash
	listed    map[string]bool
	lines     Description
	consulted []string
}

func (s *survey) add(file, value string) {
	if !s.listed[file] {
		s.listed[file] = true
		s.lines = append(s.lines, Line{file, value, found})
	}
}

func (s *survey) probe(file string) {
	if s.consulted = append(s.consulted, file); s.view.IsFile(file) {
		s.add(file, present)
	}
}

func (s *survey) list(dir string) []snapshot.Entry {
	s.consulted = append(s.consulted, dir)
	entries, _ := s.view.List(dir) // a folder that we cannot read hides nothing
	return entries
}

// search adds the wanted names in dir, which is the subfolder prefix of a searched one.
func (s *survey) search(dir, prefix string) {
	for _, e := range s.list(dir) {
		name := prefix + e.Name
		if s.wanted[name] && s.view.IsFile(dir+"/"+e.Name) {
			s.add(dir+"/"+e.Name, present)
		}
		if !e.Type.IsRegular() && s.wanted[name+"/"] {
			s.search(dir+"/"+e.Name, name+"/")
		}
	}
}

// walk adds every file under dir. The inodes above it keep it out of a loop of links.
func (s *survey) walk(dir string, above []uint64) {
	stamp, _ := s.view.Stat(dir)
	if slices.Contains(above, stamp.Inode) {
		return
	}
	for _, e := range snapshot.WithoutLitter(s.list(dir)) {
		if file := dir + "/" + e.Name; s.view.IsDir(file) {
			s.walk(file, append(above, stamp.Inode))
		} else {
			s.add(file, present)
		}
	}
}
