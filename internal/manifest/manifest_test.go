package manifest

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

const testFile = "program.toml"

// parse is Parse, with the promises that hold for every input checked.
func parse(t *testing.T, text string) (*Manifest, diag.List) {
	t.Helper()
	m, list := Parse(testFile, []byte(text))
	if (m == nil) != list.HasError() {
		t.Fatalf("manifest %v with diagnostics %v", m, list)
	}
	notes := 0
	for _, d := range list {
		if d.File != testFile || d.Line < 1 || d.Line > 1+strings.Count(text, "\n") || d.Fix == "" {
			t.Fatalf("a diagnostic lacks its place or its fix: %#v", d)
		}
		if d.Severity == diag.Note {
			notes++
		}
	}
	if m == nil {
		return nil, list
	}
	if same := string(m.Published) == text; same == m.Rewritten || notes > 1 || (notes == 1) != m.Rewritten {
		t.Fatalf("Rewritten is %v with %d notes, but Published is\n%s", m.Rewritten, notes, m.Published)
	}
	again, faults := Parse(testFile, m.Published)
	if again == nil || again.Rewritten {
		t.Fatalf("Published is outside the subset: %v\n%s", faults, m.Published)
	}
	if diff := cmp.Diff(m, again, meaningOnly); diff != "" {
		t.Fatalf("Published means something else: %s", diff)
	}
	return m, list
}

// meaningOnly leaves out of a comparison what depends on the layout of a file.
var meaningOnly = cmp.Options{
	cmpopts.IgnoreFields(Manifest{}, "NameLine", "BackendsLine", "Published", "Rewritten"),
	cmpopts.IgnoreFields(Dir{}, "Line"),
}

// wantOne checks that list is one diagnostic, which printed as
// "SEVERITY LINE: MESSAGE | FIX" starts with want.
func wantOne(t *testing.T, list diag.List, want string) {
	t.Helper()
	got := make([]string, len(list))
	for i, d := range list {
		got[i] = fmt.Sprintf("%s %d: %s | %s", d.Severity, d.Line, d.Message, d.Fix)
	}
	if len(got) != 1 || !strings.HasPrefix(got[0], want) {
		t.Errorf("want one diagnostic\n\t%s\ngot\n\t%s", want, strings.Join(got, "\n\t"))
	}
}

const worker = `# A worker.
# build-os: Darwin
# hash-also: packages/a ./packages/b/
name = "worker"
abi = 6
backends = ["native"]
# hash-also: packages/a
view_bytes = 0x1_000
cpu = 0.5
priority = -3
counters = ["a#b", ""] # two
autostart = true
`

func TestValues(t *testing.T) {
	for text, want := range map[string]Manifest{
		worker: {
			Name: "worker", Backends: []Backend{Native}, MemMB: 64, BuildOS: "Darwin", NameLine: 4, BackendsLine: 6,
			HashAlso: []Dir{{"packages/a", 3}, {"./packages/b/", 3}, {"packages/a", 7}},
		},
		"abi=6\nname=\"a\"": {Name: "a", Backends: []Backend{CUDA}, MemMB: 64, NameLine: 2},
		head + "backends = [\"wasm\",]\nfloat = \"ieee\"\nmem_mb = 4096": {
			Name: "a", Backends: []Backend{Wasm}, IEEE: true, MemMB: 4096, NameLine: 1, BackendsLine: 3,
		},
	} {
		want.Published = []byte(text)
		got, list := parse(t, text)
		if diff := cmp.Diff(&want, got); diff != "" || list != nil {
			t.Errorf("%s\n%v\n%s", text, list, diff)
		}
	}
}

func TestGPU(t *testing.T) {
	for backend, want := range map[Backend]bool{CUDA: true, Metal: true, Wasm: false, Native: false} {
		if m := (Manifest{Backends: []Backend{backend}}); m.GPU() != want || !m.Has(backend) {
			t.Errorf("%s: GPU() = %v, Has() = %v", backend, m.GPU(), m.Has(backend))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean, _ := parse(t, worker)
	edit := func(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(worker) }
	for name, c := range map[string]struct{ text, line, why string }{
		"CRLF":             {text: edit("\n", "\r\n")},
		"tabs":             {text: edit(" = ", "\t=\t", "abi", "\tabi", ": ", ":\t", " ./", "\t./")},
		"trailing blanks":  {text: edit("\n", " \t\n")},
		"no final newline": {text: strings.TrimSpace(worker)},
		"accents":          {text: edit("A worker", "Un très bon ouvrier")},
		"another order":    {text: edit("name = \"worker\"\n", "") + `name = "worker"`},
		"BOM":              {"\ufeff" + edit("# A worker.\n", ""), "1", "a byte-order mark"},
		"Latin-1 accents":  {edit("A worker", "tr\xe8s"), "1", "a comment that is not in UTF-8"},
		"single quotes":    {edit(`"`, "'"), "4", "a string in single quotes"},
		"long lists":       {edit("[", "[ # it's [\r\n  ", "]", ",\r\n]"), "6", "a list over several lines"},
		"triple quotes":    {edit(`"worker"`, "\"\"\"\nworker\"\"\""), "4", "a string in triple quotes"},
		"escape":           {edit(`"worker"`, `"\u0077orker"`), "4", "an escape in a string"},
		"quoted key":       {edit("abi", `"abi"`), "5", "a key in quotes"},
		"octal":            {edit("0x1_000", "0o10000"), "8", "a number in this form"},
		"exponent":         {edit("0.5", "5e-1"), "9", "a number in this form"},
	} {
		t.Run(name, func(t *testing.T) {
			m, list := parse(t, c.text)
			if diff := cmp.Diff(clean, m, meaningOnly); diff != "" {
				t.Fatal(list, diff)
			}
			if diff := cmp.Diff(library(t, worker), library(t, string(m.Published))); diff != "" {
				t.Error(diff)
			}
			if c.why != "" {
				wantOne(t, list, "note "+c.line+": meshd cannot read "+c.why)
			} else if list != nil {
				t.Error(list)
			}
		})
	}
}

func TestRewrittenText(t *testing.T) {
	m, _ := parse(t, strings.NewReplacer(`"`, "'", "0.5", "2e0").Replace(worker))
	want := `# Rewritten into the subset of TOML that meshd reads.
# build-os: Darwin
# hash-also: packages/a ./packages/b/ packages/a
name = "worker"
abi = 6
backends = ["native"]
view_bytes = 4096
cpu = 2.0
priority = -3
counters = ["a#b", ""]
autostart = true
`
	if diff := cmp.Diff(want, string(m.Published)); diff != "" {
		t.Error(diff)
	}
}

func TestUnreadableFiles(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"\xff\xfen\x00a\x00", "error 1: the file is in UTF-16"},
		{"\xfe\xff\x00n\x00a", "error 1: the file is in UTF-16"},
		{"n\x00a\x00m\x00e\x00", "error 1: the file is in UTF-16"},
		{"# old Mac\rname = \"a\"\r", "error 1: a carriage return with no line feed"},
		{head + "\x1a", "error 3: control character 0x1a"},
		{head + "arg = \"\xe8\"", "error 3: byte 0xe8 is not UTF-8"},
		{head + "# hash-also: \xe8", "error 3: byte 0xe8 is not UTF-8"},
		{head + "arg = index\n", "error 3: bad TOML"},
		{head + "arg =\nhz = 1", "error 3: bad TOML"},
		{head + "arg = \"open\nhz = 1", "error 3: bad TOML"},
		{head + "reads = [\n\"a\"\n\"b\"]", "error 5: bad TOML"},
		{head + "\ufeffwarps = 1", "error 3: bad TOML"},
		{head + "warps = 01", "error 3: bad TOML"},
		{head + "'abi' = 6", `error 3: repeated key "abi", first set on line 2`},
		{head + "[limits]\nname = 1", `error 3: "limits" holds a table`},
		{head + "[[limits]]", `error 3: "limits" holds a table`},
		{head + "job.base = 1", `error 3: "job" holds a table`},
		{head + "arg = {}", `error 3: "arg" holds a table`},
		{head + "arg = 2024-01-02", `error 3: "arg" holds a date or time`},
		{head + `arg = 'a\b'`, `error 3: "arg" holds a string that needs an escape`},
		{head + `reads = ["a\"b"]`, `error 3: "reads" holds a string that needs an escape`},
		{head + "reads = [1]", `error 3: "reads" holds a list of something other than strings`},
		{head + "param = 0x1_0000_0000", `error 3: "param" holds an integer beyond 32 bits`},
		{head + "cpu = inf", `error 3: "cpu" holds a float that is not finite`},
		{head + `"a b" = 1`, `error 3: meshd cannot read the key "a b"`},
	} {
		_, list := parse(t, c.text)
		wantOne(t, list, c.want)
	}
}

func TestSyntaxFixes(t *testing.T) {
	for line, want := range map[string]string{
		"arg = “index”": "straight quotes", "warps\u00a0= 1": "invisible", "// a remark": "with #", `reads = ["a"`: "close the list",
	} {
		if _, list := parse(t, head+line); len(list) != 1 || !strings.Contains(list[0].Fix, want) || list[0].Text != line {
			t.Errorf("%s: got %#v, want that line and a fix with %q", line, list, want)
		}
	}
}

func TestLimits(t *testing.T) {
	full := head + "#" + strings.Repeat("x", MaxSize-len(head)-1)
	if m, list := parse(t, full); m == nil {
		t.Errorf("exactly MaxSize: %v", list)
	}
	_, list := parse(t, full+"x")
	wantOne(t, list, "error 1: the file is over the size limit of 1 MiB")

	for name, nest := range map[string]func(n int) string{
		"lists":  func(n int) string { return "a = " + strings.Repeat("[", n) + strings.Repeat("]", n) },
		"tables": func(n int) string { return "a = " + strings.Repeat("{a=", n) + "1" + strings.Repeat("}", n) },
		"dots":   func(n int) string { return strings.Repeat("a.", n) + "a = 1" },
		"header": func(n int) string { return "[" + strings.Repeat("a.", n-1) + "a]" },
		"mixed":  func(n int) string { return "a = " + strings.Repeat("{a.a=", n/2) + "1" + strings.Repeat("}", n/2) },
		"after a string": func(n int) string {
			return `a = ["""x\\"""", '\', ` + strings.Repeat("[", n-1) + strings.Repeat("]", n)
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, list := parse(t, head+nest(maxDepth))
			wantOne(t, list, `error 3: "a" holds a`)
			for _, n := range []int{maxDepth + 2, 100_000} {
				_, list = parse(t, head+nest(n))
				wantOne(t, list, "error 3: the nesting is over the limit of 32 levels")
			}
		})
	}

	brackets := strings.Repeat("[{.", 100)
	if _, list := parse(t, head+`arg = "`+brackets+`" # `+brackets); list != nil {
		t.Errorf("brackets in a string or a comment are not nesting: %v", list)
	}
}

func TestManyFaultsAreCounted(t *testing.T) {
	text := bytes.NewBufferString(head)
	for i := range 50_000 {
		fmt.Fprintf(text, "key%d = 1\n", i)
	}
	_, list := parse(t, text.String())
	if len(list) != maxShown || !cmp.Equal(list[maxShown-1].Details, []string{"and 49940 more in this file"}) {
		t.Errorf("got %d diagnostics, the last %#v", len(list), list[len(list)-1])
	}
}

func BenchmarkParse(b *testing.B) {
	data := []byte(worker)
	b.ReportAllocs()
	for b.Loop() {
		if m, list := Parse(testFile, data); m == nil {
			b.Fatal(list)
		}
	}
}
