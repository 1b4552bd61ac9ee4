package ptx

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const corpus = "../../../shared/data/ptx"

// TestCorpus reads public PTX from several compilers, and compares what it
// finds with an index that was made by other means.
func TestCorpus(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "INDEX.tsv"))
	if err != nil {
		t.Skipf("no corpus: %v", err)
	}
	fused := regexp.MustCompile(`^(@\S+ )?(fma|mad)\.`)
	for _, row := range rows(string(index)) {
		t.Run(row[0], func(t *testing.T) {
			m, err := read(strings.NewReader(load(t, filepath.Join(corpus, row[0]))))
			if err != nil || !m.whole {
				t.Fatalf("not read whole: %v %+v", err, m.findings[max(0, len(m.findings)-1):])
			}
			var entries, externs, fusions, approximations int
			for _, d := range m.decls {
				if d.kind == ".entry" {
					entries++
				}
				if d.kind == ".func" && d.linkage == ".extern" {
					externs++
				}
			}
			for _, f := range m.findings {
				if fused.MatchString(f.Instruction) {
					fusions++
				}
				if f.Reason == ReasonApprox {
					approximations++
				}
			}
			got := []string{m.targets[0].text}
			for _, n := range []int{entries, externs, fusions, approximations} {
				got = append(got, strconv.Itoa(n))
			}
			if diff := cmp.Diff(row[4:9], got); diff != "" {
				t.Errorf("target, entries, extern functions, fused, approximate (-index +got):\n%s", diff)
			}
		})
	}
}
