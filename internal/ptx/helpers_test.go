package ptx

import (
	"flag"
	"os"
	"strings"
	"testing"
)

// arch is that of the files in testdata.
const arch = "sm_100a"

// TestMain seeds the property tests, so that every run tries the same cases.
// The command line is parsed later: -rapid.seed=0 asks for random ones.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// A tester is a *testing.T, B or F, or a *rapid.T.
type tester interface {
	Helper()
	Fatal(args ...any)
}

func check(t tester, image string) []Fault {
	t.Helper()
	faults, err := Check(strings.NewReader(image), arch)
	if err != nil {
		t.Fatal(err)
	}
	return faults
}

func load(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// rows gives the cells of a tab-separated file, less its heading.
func rows(text string) (cells [][]string) {
	for line := range strings.Lines(text) {
		cells = append(cells, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
	}
	return cells[1:]
}

// framed gives a good image with statements on line 8, in mesh_main.
func framed(t testing.TB, statements string) string {
	t.Helper()
	return strings.Replace(load(t, "testdata/frame.txt"), "STATEMENTS", statements, 1)
}

// A floatCase is some statements with "ok", or the reason to refuse them.
type floatCase struct{ verdict, statements string }

// labelledCases gives testdata/cases.tsv. A language model wrote its verdicts
// from the rules; ptxas assembles each row.
func labelledCases(t testing.TB) (cases []floatCase) {
	t.Helper()
	for _, row := range rows(load(t, "testdata/cases.tsv")) {
		cases = append(cases, floatCase{row[0], strings.ReplaceAll(row[1], `\n`, "\n")})
	}
	return cases
}
