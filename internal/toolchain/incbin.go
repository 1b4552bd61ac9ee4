package toolchain

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/meshbuildprograms/mesh-build-programs/internal/cache"
)

// addAssembled adds the files that .incbin and .include directives read. Their
// names may come from macros, so it looks at the preprocessed source.
func (l *LLVM) addAssembled(ctx context.Context, u unit, job Job, f *cache.Footprint) error {
	options, err := fitted(job.Dir, u.options())
	if err != nil {
		return err
	}
	expanded := path.Join(job.Dir, "source.i")
	args := slices.Concat([]string{l.Clang()}, options, []string{"-w", "-Qunused-arguments", "-E", "-P", "-o", expanded}, u.input())
	if _, err := l.host.run(ctx, command{what: "preprocess " + u.source, args: args, dir: l.host.Sources.Root(), temp: job.Dir}); err != nil {
		return err
	}
	text, err := os.ReadFile(expanded)
	if err != nil {
		return err
	}
	for names := assembledNames(joinLiterals(string(text))); len(names) > 0; names = names[1:] {
		name := names[0]
		if slices.Contains(f.Paths, name) {
			continue
		}
		f.Paths, f.Names = append(f.Paths, name), append(f.Names, name)
		places := []string{name}
		for _, dir := range f.Dirs {
			places = append(places, dir+"/"+name)
		}
		for _, file := range places {
			if l.host.Sources.IsFile(file) {
				f.Files = append(f.Files, file)
				nested, _ := l.host.Sources.Read(file, maxScript)
				names = append(names, assembledNames(string(nested))...)
			}
		}
	}
	return nil
}

// joinLiterals returns the text of C's string literals, one after another, as
// the assembler would get it.
func joinLiterals(source string) string {
	var text []byte
	var quote byte
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote || c == '\n':
			quote = 0
		case quote != 0 && c == '\\' && i+1 < len(source):
			if i++; source[i] == 'n' || source[i] == 't' {
				text = append(text, ' ')
			} else if quote == '"' {
				text = append(text, source[i])
			}
		case quote == '"':
			text = append(text, c)
		}
	}
	return string(text)
}

// assembledNames returns the file names in assembly's .incbin and .include directives.
func assembledNames(assembly string) (names []string) {
	for _, directive := range []string{".incbin", ".INCBIN", ".include"} {
		for _, rest := range strings.Split(assembly, directive)[1:] {
			if quoted, ok := strings.CutPrefix(strings.TrimSpace(rest), `"`); ok {
				if name, _, ok := strings.Cut(quoted, `"`); ok && name != "" {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
