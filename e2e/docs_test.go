package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func doc(t *testing.T, page string) string {
	t.Helper()
	return string(exampleFile(t, filepath.Join(repository, page)))
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	s := emptySite(t)
	must(t, os.CopyFS(s.root, os.DirFS(filepath.Join(repository, "testdata", "workspace"))))
	for _, m := range regexp.MustCompile("(?s)\n`([^`\n]+)`\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(doc(t, "docs/writing-a-program.md"), -1) {
		s.write(m[1], m[2])
	}
	s.build("-strict", "square")
	if got, err := callTask(exampleFile(t, filepath.Join(s.out(), "square", "square.wasm")), 12); got != 144 || letters(s.out(), "square") != "TPW" {
		t.Errorf("square answers %d, %v, and has %s", got, err, letters(s.out(), "square"))
	}
}

func TestDocsNameEveryVariableAndTarget(t *testing.T) {
	t.Parallel()
	page, help := doc(t, "docs/targets.md"), emptySite(t).build("-h").stdout.String()
	for _, m := range regexp.MustCompile(`"(MESH_[A-Z_]+)"`).FindAllStringSubmatch(doc(t, "internal/cli/env.go")+doc(t, "internal/cli/output.go"), -1) {
		if !strings.Contains(page, "`"+m[1]+"`") || !strings.Contains(help, m[1]) {
			t.Errorf("%s is missing from docs/targets.md or from -h", m[1])
		}
	}
	_, targets, _ := strings.Cut(help, "Targets:\n")
	targets, _, _ = strings.Cut(targets, "\n\n")
	for line := range strings.Lines(targets) {
		if name := strings.Fields(line)[0]; !strings.Contains(page, "`"+name) {
			t.Errorf("the target %s is missing from docs/targets.md", name)
		}
	}
}
