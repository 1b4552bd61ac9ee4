package toolchain

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
)

// compileFootprint works out what a compile depended on. The depfile gives the
// headers that were read. It omits the places where a header would have been
// found first, those that __has_include missed, and what the assembler read.
func (l *LLVM) compileFootprint(ctx context.Context, u unit, depfile string, job Job) (*cache.Footprint, error) {
	files, err := readDepfile(depfile)
	if err != nil {
		return nil, err
	}
	f := &cache.Footprint{Files: slices.DeleteFunc(files, func(file string) bool { return file == os.DevNull })}
	ours := slices.Concat(u.includes, optionValues(u.flags, "-I", "-iquote", "-isystem", "-idirafter"))
	found := scanText(strings.Join(u.flags, "\n"))
	for _, file := range f.Files {
		s := l.scan(file)
		found.names = append(found.names, s.names...)
		if !path.IsAbs(file) || !l.inSystem(u, file) {
			ours = append(ours, path.Dir(file)) // a quoted include looks beside its includer first
			found.anyName = found.anyName || s.anyName
			found.assembles = found.assembles || s.assembles
		}
	}
	f.Dirs = sorted(slices.Concat(ours, u.systemDirs))
	f.Names = append(spellings(f.Files, f.Dirs), found.names...)
	f.Paths = optionValues(u.flags, "-include", "-imacros") // looked for in the root first
	if found.anyName {
		f.Trees = sorted(ours)
	}
	if found.assembles {
		if err := l.addAssembled(ctx, u, job, f); err != nil {
			return nil, err
		}
	}
	f.Files, f.Names = sorted(append(f.Files, l.filesInFlags(u.flags)...)), sorted(f.Names)
	return f, nil
}

func (l *LLVM) inSystem(u unit, file string) bool {
	return strings.Contains(file, "/lib/clang/") || slices.ContainsFunc(u.systemDirs, func(dir string) bool { return strings.HasPrefix(file, dir+"/") })
}

func sorted(list []string) []string {
	list = slices.Clone(list)
	slices.Sort(list)
	return slices.Compact(list)
}

// spellings returns every name by which a search of dirs could have found one of files.
func spellings(files, dirs []string) (names []string) {
	for _, dir := range dirs {
		for _, prefix := range sorted([]string{dir + "/", path.Clean(dir) + "/"}) {
			for _, file := range files {
				if name, ok := strings.CutPrefix(file, prefix); ok || prefix == "./" && !path.IsAbs(file) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// optionValues returns the values of options that take one joined or as the next argument.
func optionValues(args []string, options ...string) (values []string) {
	for i, arg := range args {
		for _, option := range options {
			if value, ok := strings.CutPrefix(arg, option); ok && value != "" {
				values = append(values, value)
			} else if ok && i+1 < len(args) {
				values = append(values, args[i+1])
			}
		}
	}
	return values
}

// filesInFlags returns the files that flags name: "@more-flags", "-fprofile-use=FILE",
// "-Wl,--version-script,FILE".
func (l *LLVM) filesInFlags(flags []string) (files []string) {
	for _, flag := range flags {
		for _, word := range strings.FieldsFunc(flag, func(r rune) bool { return strings.ContainsRune("@=,", r) }) {
			if !strings.HasPrefix(word, "-") && l.host.Sources.IsFile(word) {
				files = append(files, word)
			}
		}
	}
	return files
}

// A scan is what a file's text says about inputs that no depfile lists. It does
// not know comments or conditionals, so it errs toward more.
type scan struct {
	names     []string // that __has_include or __has_embed asks about
	anyName   bool     // one of them is asked about a macro
	assembles bool     // it may have the assembler read a file
}

func (l *LLVM) scan(file string) scan {
	once, _ := l.scans.LoadOrStore(file, sync.OnceValue(func() scan {
		text, _ := l.host.Sources.Read(file, cache.MaxResult) // if it is unreadable, the result is not kept
		return scanText(string(text))
	}))
	return once.(func() scan)()
}

func scanText(text string) (s scan) {
	text = strings.NewReplacer("\\\n", "", "\\\r\n", "").Replace(text)
	s.assembles = strings.Contains(text, "incbin") || strings.Contains(text, "INCBIN") || strings.Contains(text, ".include")
	for _, operator := range []string{"__has_include", "__has_embed"} {
		pieces := strings.Split(text, operator)
		for i, rest := range pieces[1:] {
			argument, called := strings.CutPrefix(strings.TrimLeft(strings.TrimPrefix(rest, "_next"), " \t"), "(")
			argument = strings.TrimLeft(argument, " \t")
			if end := strings.IndexAny(argument[min(1, len(argument)):], "\">\n"); called && end > 0 && strings.IndexAny(argument, `"<`) == 0 {
				s.names = append(s.names, argument[1:1+end])
			} else if called || !testsDefinition(pieces[i]) {
				s.anyName = true
			}
		}
	}
	return s
}

// testsDefinition reports whether the word after this text is only asked whether it is defined.
func testsDefinition(before string) bool {
	before = strings.TrimRight(before, " \t(")
	return strings.HasSuffix(before, "def") || strings.HasSuffix(before, "defined")
}

// linkFootprint works out what a native link read beside our objects: the C
// library, start-up files, and whatever ldflags name.
func (l *LLVM) linkFootprint(depfile string, ldflags []string, scratch string) (*cache.Footprint, error) {
	files, err := readDepfile(depfile)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(files, func(file string) bool { return strings.HasPrefix(file, scratch+"/") })
	f := &cache.Footprint{Files: sorted(append(files, l.filesInFlags(ldflags)...)), Dirs: sorted(optionValues(ldflags, "-L"))}
	for _, file := range f.Files {
		if stem, _, _ := strings.Cut(path.Base(file), "."); strings.HasPrefix(stem, "lib") {
			f.Names = append(f.Names, path.Base(file), stem+".a", stem+".so")
		}
	}
	f.Names = sorted(f.Names)
	return f, nil
}
