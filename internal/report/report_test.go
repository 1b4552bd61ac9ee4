package report

import (
	"strings"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

func TestDiagnosticIsToldOnce(t *testing.T) {
	var out, errs strings.Builder
	r := New(Config{Stdout: &out, Stderr: &errs})
	d := diag.Place{File: "a\x1b\n.c", Line: 7}.Errorf("bad \u009b\u202e\xff é").WithFix("mend it")
	d.Text, d.Details = "\tx = y;", []string{"chain: a -> b"}
	r.Say(d, d)
	want := `error: a\x1b\x0a.c:7: bad \u009b\u202e\xff é` + "\n     7 | \tx = y;\n  chain: a -> b\n  fix: mend it\n"
	if errs.String() != want || out.Len() > 0 || !r.Failed() {
		t.Errorf("got %q, want %q", errs.String(), want)
	}
}

// screen plays what was written to a terminal, and returns the lines that it shows.
func screen(written string) []string {
	lines := strings.Split(written, "\n")
	for i, line := range lines {
		if at := strings.LastIndex(line, "\r\x1b[K"); at >= 0 {
			lines[i] = line[at+4:]
		}
	}
	return lines
}

func TestTerminalHasOneLiveLine(t *testing.T) {
	var terminal strings.Builder
	r := New(Config{Stdout: &terminal, Stderr: &terminal, Columns: 21, ColourErr: true})
	shows := func(want ...string) {
		t.Helper()
		if got := screen(terminal.String()); strings.Join(got, "|") != strings.Join(want, "|") {
			t.Errorf("the screen shows %q, want %q", got, want)
		}
	}
	r.Expect(3)
	r.Reuse()
	first := r.Start(Step{Name: "compile a.c"}, 1)
	second := r.Start(Step{Name: "link b"}, 2)
	shows("[1/3] compile a.c, l")
	r.Say(diag.Warnf("odd"))
	first(nil)
	warning := "\x1b[1;33mwarning:\x1b[0m odd"
	shows(warning, "[2/3] link b")
	second(nil)
	r.Results([]Result{{Kind: PTX, Path: "b.ptx", Lines: 2}})
	shows(warning, "b.ptx: 2 lines", "")
}
