package ptx

import (
	"cmp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

func TestFloatVerdicts(t *testing.T) {
	cases := labelledCases(t)
	if len(cases) != 59 {
		t.Fatalf("read %d cases, want 59", len(cases))
	}
	for _, narrow := range []string{
		"f16x2", "bf16", "e5m2", "e2m1x2", "e2m3x2", "e3m2x4", "ue8m0x2", "ue4m3", "s2f6x2", "acc::f16",
		"kind::tf32", "kind::f8f6f4", "kind::mxf4", "kind::mxf8f6f4", "kind::mxf4nvf4",
	} {
		cases = append(cases, floatCase{ReasonNarrow, "cvt.approx." + narrow + ".f32 %r1, %f1;"})
	}
	cases = append(cases, []floatCase{
		{"ok", "prmt.b32.f4e %r1, %r2, %r3, %r1;"},
		{"ok", "tcgen05.mma.cta_group::1.kind::i8 [%r1], %rd1, %rd2, %r2, %p1;"},
		{"ok", "tcgen05.cp.cta_group::1.128x256b.b8x16.b6x16_p32 [%r1], %rd1;"},
		{"ok", "{ .reg .f16 h; .reg .v2 .f32 fma; mov.b16 h, 0; }"},
		{"ok", "fma: bra fma;"},
		{"ok", "cvt.rn.f64.u64 %fd1, %rd1; cvt.rzi.s32.f64 %r1, %fd1; ldu.global.f32 %f1, [%rd1];"},
		{"ok", `.pragma "; fma.rn.f32 %f1, %f2, %f3, %f1;";`},
		{"ok", "mov.f32 %f1, .5; mov.u32 %r1, (.s64) 5 % 2 ? 1 : ~0;"},
		{"ok", "# 1 \"inline.c\" 1\n#line 2 \"inline.c\""},
		{ReasonApprox, "div.approx.f32 %f1, %f2, %f3;"},
		{ReasonNoRounding, "rcp.rp.f64 %fd1, %fd2;"},
		{ReasonNoFTZ, "abs.f32 %f1, %f2;"},
		{ReasonNoFTZ, "add.rn.f32%f1,%f2,%f3;"},
		{ReasonConvert, "cvt.rni.f32.f32 %f1, %f2;"},
		{ReasonConvert, "cvt.f32.rn.f64 %f1, %fd1;"},
		{ReasonNoRule, "tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [%rd1, {%r1}];"},
		{ReasonFused, ".loc 1 2 3 fma.rn.f32 %f1, %f2, %f3, %f1;"},
		{ReasonFused, "a: b : @%p1 fma.rn.f32 %f1, %f2, %f3, %f1;"},
		{ReasonFused, `.pragma "//"; fma.rn.f32 %f1, %f2, %f3, %f1;`},
		{ReasonFused, `.pragma "\"; fma.rn.f32 %f1, %f2, %f3, %f1; //";`},
		{ReasonFused, "// /*\nfma.rn.f32 %f1, %f2, %f3, %f1; // */"},
		{ReasonFused, "/*/ // */ fma.rn.f32 %f1, %f2, %f3, %f1;"},
	}...)
	for _, c := range cases {
		var reasons []string
		for _, f := range check(t, framed(t, c.statements)) {
			reasons = append(reasons, f.Reason)
		}
		if got := cmp.Or(strings.Join(reasons, " | "), "ok"); got != c.verdict {
			t.Errorf("%s\n got %s\nwant %s", c.statements, got, c.verdict)
		}
	}
}

func TestFloatFaultsSayWhere(t *testing.T) {
	image := framed(t, `.loc 2 14 3
top:	@%p1  fma.rn /* why; */ .f32	%f1, %f2, // more
		%f3, %f1;
.loc 1 9 1
neg.f32 %f1, %f1;`) + `.func helper() { abs.f32 a, a; }
.file 1 "./src/caf\303\251.c"
.file 2 "include" "dot.h", 1700000000, 120
`
	want := []Fault{
		{
			Kind: Float, Line: 9, Reason: ReasonFused, Instruction: "@%p1 fma.rn .f32 %f1, %f2, %f3, %f1;",
			Function: "mesh_main", Source: diag.Place{File: "include/dot.h", Line: 14},
		},
		{
			Kind: Float, Line: 12, Reason: ReasonNoFTZ, Instruction: "neg.f32 %f1, %f1;",
			Function: "mesh_main", Source: diag.Place{File: "src/café.c", Line: 9},
		},
		{Kind: Float, Line: 15, Reason: ReasonNoFTZ, Instruction: "abs.f32 a, a;", Function: "helper"},
	}
	for _, lineEnd := range []string{"\n", "\r\n"} {
		if diff := gocmp.Diff(want, check(t, strings.ReplaceAll(image, "\n", lineEnd))); diff != "" {
			t.Errorf("with %q (-want +got):\n%s", lineEnd, diff)
		}
	}
}
