package manifest

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
)

// corpus reads every TOML file under a folder of the shared data, by its path.
func corpus(t *testing.T, name string) map[string]string {
	t.Helper()
	dir := os.DirFS("../../../shared/data/" + name)
	if _, err := fs.Stat(dir, "."); err != nil {
		t.Skipf("no shared data: %v", err)
	}
	files := map[string]string{}
	err := fs.WalkDir(dir, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".toml" {
			return err
		}
		data, err := fs.ReadFile(dir, file)
		files[file] = string(data)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("read %d files: %v", len(files), err)
	}
	return files
}

func TestRealManifests(t *testing.T) {
	files := corpus(t, "alpha-c-mesh")
	if len(files) != 22 {
		t.Errorf("found %d manifests, want 22", len(files))
	}
	for file, text := range files {
		if m, list := parse(t, text); list != nil || string(m.Published) != text || !strings.Contains(file, m.Name) {
			t.Errorf("%s: %v", file, list)
		}
	}
}

func TestTOMLSuite(t *testing.T) {
	for file, text := range corpus(t, "toml-test") {
		t.Run(file, func(t *testing.T) {
			// Few of the documents have a name, and only one that has is published.
			for _, text := range []string{text, head + strings.TrimPrefix(text, "\ufeff")} {
				for _, d := range agreesWithLibrary(t, text) {
					if strings.HasPrefix(d.Message, "bad TOML") {
						t.Errorf("a valid document was called bad: %v", d)
					}
				}
			}
		})
	}
}
