package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestNoLimitOnNumbers(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	var dependencies []string
	for i := range 300 {
		s.write(fmt.Sprintf("programs/p%d/program.toml", i), fmt.Sprintf("# build-os: Darwin\nname = \"p%d\"\nabi = 6\nbackends = [\"native\"]\n", i))
		s.write(fmt.Sprintf("programs/p%d/sexc.json", i), fmt.Sprintf(`{"name": "p%d", "kind": "executable"}`, i))
		s.write(fmt.Sprintf("programs/gpu/variants/v%d.toml", i), fmt.Sprintf("name = \"v%d\"\nabi = 6\n", i))
		// Long folder names make a compile's command line longer than we pass directly.
		dir := fmt.Sprintf("packages/%s \"%d", strings.Repeat("x", 240), i)
		s.write(dir+"/sexc.json", fmt.Sprintf(`{"name": "l%d"}`, i))
		s.write(fmt.Sprintf("%s/include/l%d.h", dir, i), fmt.Sprintf("#define L%d %[1]d\n", i))
		dependencies = append(dependencies, fmt.Sprintf(`"l%d": "workspace:*",`, i))
	}
	s.replace("programs/cpu-wasm/sexc.json", `"@t/lib"`, strings.Join(dependencies, "")+`"@t/lib"`)
	s.replace("programs/cpu-wasm/src/main.c", "static", "#include \"l299.h\"\nstatic")
	s.replace("programs/cpu-wasm/src/main.c", "+ 2", "+ L299")
	s.build().says("606 entries published", 1)
	if got := s.answer("cpu"); got != 402 {
		t.Errorf("cpu answers %d, want 402", got)
	}
}

func TestLongLinkCommands(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	// Each object's path is long, and needs quoting. All are used, so no link can leave one out.
	s.temp = filepath.Join(s.temp, strings.Repeat(strings.Repeat("x '", 80)+"/", 12))
	must(t, os.MkdirAll(s.temp, 0o777))
	for i := range 24 {
		s.write(fmt.Sprintf("packages/lib/src/f%d.c", i), fmt.Sprintf("unsigned f%d(void);\nunsigned f%d(void) { return 1 + f%[1]d(); }\n", i+1, i))
	}
	s.write("packages/lib/src/lib.c", "unsigned f0(void);\nunsigned f24(void) { return 0; }\nunsigned scale(unsigned x) { return x + f0(); }\n")
	s.build("both", "worker")
	if got := s.command(filepath.Join(s.out(), "worker", hostTriple(), "worker")).finish(0).stdout.String(); got != "28\n" || s.answer("both") != 25 {
		t.Errorf("worker answers %q and both %d, want 28 and 25", got, s.answer("both"))
	}
}

func TestOddInputUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	documents := []string{
		strings.Repeat("a = [", 200_000), strings.Repeat("a.", 500_000) + "a = 1", "a = " + strings.Repeat("{b=", 300_000),
		strings.Repeat("[", 1<<20), strings.Repeat(`{"a":`, 200_000), strings.Repeat("a = 1\n", 170_000), strings.Repeat("x", 2<<20),
	}
	s := emptySite(t)
	for i, text := range documents {
		s.write(fmt.Sprintf("programs/j%d/sexc.json", i), text)
	}
	suite := filepath.Join(repository, "..", "shared", "data", "toml-test")
	_ = fs.WalkDir(os.DirFS(suite), ".", func(name string, _ fs.DirEntry, err error) error { // it may be absent
		if strings.HasSuffix(name, ".toml") {
			documents = append(documents, string(exampleFile(t, filepath.Join(suite, name))))
		}
		return err
	})
	for i, text := range documents {
		s.write(fmt.Sprintf("programs/t%d/program.toml", i), text)
		s.write(fmt.Sprintf("programs/t%d/sexc.json", i), fmt.Sprintf(`{"name": "t%d", "kind": "ptx"}`, i))
	}
	// The race detector reserves far more than the cap, so this needs a plain build.
	p := s.command("sh", "-c", `ulimit -d 1000000 && exec "$0" -json`, plainBinary(t)).finish(1)
	located := map[string]bool{}
	for _, e := range events(t, p) {
		if e.Severity == "error" && e.File == "" {
			t.Errorf("an error names no file: %s", e.Message)
		}
		located[filepath.Dir(e.File)] = true
	}
	for i := range documents {
		if !located[fmt.Sprintf("programs/t%d", i)] {
			t.Errorf("nothing was said of document %d", i)
		}
	}
	if regexp.MustCompile(`(?m)^(panic|fatal error):`).MatchString(p.stderr.String()) {
		t.Errorf("it crashed:\n%s", &p.stderr)
	}
}

func plainBinary(t *testing.T) string {
	t.Helper()
	if buildFlags == nil {
		return installed
	}
	file := filepath.Join(t.TempDir(), "plain")
	mustRun(t, repository, nil, "go", "build", "-o", file, ".")
	return file
}
