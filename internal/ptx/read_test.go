package ptx

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

func TestEveryPrefixIsRefused(t *testing.T) {
	image := strings.TrimSpace(load(t, "testdata/good.ptx"))
	if faults := check(t, image); faults != nil {
		t.Fatalf("the good image has faults: %+v", faults)
	}
	// Only the declarations after the last function can be spared, and only whole.
	spare := regexp.MustCompile(`(\[func_retval0\], %r1;\s*ret;\s*}|doubled, twice;|102, 0\s*})\s*$`)
	for n := range len(image) {
		prefix := image[:n]
		if accepted, want := check(t, prefix) == nil, spare.MatchString(prefix); accepted != want {
			t.Errorf("accepted = %v for the prefix that ends %q", accepted, prefix[max(0, n-40):])
		}
	}
}

// lexeme cuts PTX up independently of the lexer under test.
var lexeme = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"[^"]*"|\d[\w.]*|\.\w+(::\w+)*|[%\w$]+|\S`)

func TestLayoutNeverChangesAVerdict(t *testing.T) {
	images := []string{
		load(t, "testdata/good.ptx"),
		strings.NewReplacer("sm_100a", "sm_86, debug", "= 6", "= 5", "vprintf", "puts", ".const", ".weak .const", ".u32 mesh", ".u8 mesh").Replace(load(t, "testdata/good.ptx")),
	}
	for _, c := range labelledCases(t) {
		images = append(images, framed(t, c.statements))
	}
	gap := rapid.SampledFrom([]string{
		"", " ", "\t", "\n", "\r\n", "  \n\n", "/**/", "/* ; } \" // \n*/", "// fma.rn.f32 a, b, c, d; /* \"\n",
	})
	const marks = "{}()[],;"
	rapid.Check(t, func(t *rapid.T) {
		image := rapid.SampledFrom(images).Draw(t, "image")
		var out strings.Builder
		last := ";"
		for _, text := range lexeme.FindAllString(image, -1) {
			if strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") {
				continue
			}
			between := gap.Draw(t, "gap")
			if between == "" && !strings.Contains(marks, last) && !strings.Contains(marks, text) {
				between = " "
			}
			out.WriteString(between + text)
			last = text
		}
		if diff := cmp.Diff(check(t, image), check(t, out.String()),
			cmpopts.IgnoreFields(Fault{}, "Line"),
			cmpopts.SortSlices(func(a, b Fault) bool { return a.Reason < b.Reason }),
			cmpopts.AcyclicTransformer("unspaced", func(s string) string { return strings.ReplaceAll(s, " ", "") }),
		); diff != "" {
			t.Fatalf("%s\n(-before +after):\n%s", out.String(), diff)
		}
	})
}

func TestTextLargerThanTheBuffer(t *testing.T) {
	const n = 200_000
	name := strings.Repeat("x", n)
	image := framed(t, strings.Repeat("{", n)+"/*"+strings.Repeat("*\n", n)+"*/"+
		"abs.f32 "+name+", //"+name+"\n"+name+";"+strings.Repeat("}", n))
	want := []Fault{{Kind: Float, Line: 8 + n, Reason: ReasonNoFTZ, Instruction: "abs.f32 " + name + ", " + name + ";", Function: "mesh_main"}}
	for _, r := range []io.Reader{strings.NewReader(image), iotest.OneByteReader(strings.NewReader(image)), iotest.DataErrReader(strings.NewReader(image))} {
		if got, err := Check(r, arch); err != nil || !cmp.Equal(want, got) {
			t.Errorf("through %T: got %.80v, %v", r, got, err)
		}
	}
}

func TestFailedReadIsAnErrorNotAFault(t *testing.T) {
	broken := errors.New("broken")
	faults, err := Check(io.MultiReader(strings.NewReader(".version 8."), iotest.ErrReader(broken)), arch)
	if faults != nil || !errors.Is(err, broken) {
		t.Errorf("got %v, %v", faults, err)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(load(f, "testdata/good.ptx"))
	f.Add("")
	for _, c := range labelledCases(f)[48:] {
		f.Add(framed(f, c.statements))
	}
	f.Fuzz(func(t *testing.T, image string) {
		faults := check(t, image)
		lines := strings.Count(image, "\n") + 1
		if slices.ContainsFunc(faults, func(f Fault) bool { return f.Reason == "" || f.Line < 0 || f.Line > lines }) {
			t.Errorf("a fault has no reason, or no such line: %+v", faults)
		}
		trickled, err := Check(iotest.OneByteReader(strings.NewReader(image)), arch)
		if diff := cmp.Diff(faults, trickled); err != nil || diff != "" {
			t.Errorf("the size of reads changed the verdict: %v\n%s", err, diff)
		}
	})
}

// BenchmarkCheck reads code as LLVM writes it without debug information, which
// is dense with tokens: comments and long names go by faster.
func BenchmarkCheck(b *testing.B) {
	const block = `$L__BB0_7:                              // =>This Inner Loop Header: Depth=1
	mul.wide.u32 	%rd114, %r211, 4;
	add.s64 	%rd115, %rd102, %rd114;
	ld.global.f32 	%f310, [%rd115+16];
	mul.rn.ftz.f32 	%f311, %f310, 0f3F800000;
	add.rn.ftz.f32 	%f312, %f311, %f309;
	st.volatile.global.v2.f32 	[%rd115], {%f311, %f312};
	xor.b32  	%r212, %r211, %r187;
	setp.lt.u32 	%p14, %r212, 1024;
	@%p14 bra 	$L__BB0_7;
`
	image := framed(b, ".extern .func vprintf();\n"+strings.Repeat(block, 10_000))
	b.SetBytes(int64(len(image)))
	b.ReportAllocs()
	for b.Loop() {
		if faults := check(b, image); faults != nil {
			b.Fatal(faults[0])
		}
	}
}
