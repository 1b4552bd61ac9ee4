package ptx

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/meshbuildprograms/mesh-build-programs/internal/diag"
)

// TestRules makes one edit to a good image, and wants just the faults listed.
func TestRules(t *testing.T) {
	const (
		abi    = ".visible .global .align 4 .u32 MESH_RT_ABI = 6;"
		params = "(.param .u64 mb, .param .u32 slot)"
		needs  = "; it must take a 64-bit and a 32-bit parameter (.u64, .u32)"
		only   = "; only mesh_main and MESH_RT_ABI may be"
	)
	for _, c := range []struct{ name, old, new, want string }{
		{"other arch", "sm_100a", "sm_100", `target 2: .target is "sm_100"; it must be exactly sm_100a`},
		{"target option", "sm_100a", "sm_100a,\ndebug", `target 2: .target is "sm_100a, debug"; it must be exactly sm_100a`},
		{"second target", "ret;", ".target sm_120", `target 9: .target is "sm_120"; it must be exactly sm_100a`},
		{"no target", ".target", "// .target", "target 0: the image has no .target; it must be exactly sm_100a"},

		{"newer parameters", params, "(.param .b64 .ptr .align 1 a, .param .s32 b)", ""},
		{"struct parameter", params, "(.param .align 8 .b8 a[8], .param .b32 b)", ""},
		{"entry declared ahead", abi, abi + ".visible .entry mesh_main" + params + ";", ""},
		{"no entry", ".visible .entry mesh_main", ".entry mesh_main2", "entry 0: the image does not define mesh_main, the .visible .entry that meshd launches"},
		{"entry without body", params, params + "; .entry other()", "entry 0: the image does not define mesh_main, the .visible .entry that meshd launches"},
		{"entry is a function", ".entry", ".func", "entry 5: mesh_main is a .func; it must be a kernel (.visible .entry)"},
		{"hidden entry", ".visible .entry", ".entry", "entry 5: mesh_main is not .visible"},
		{"two entries", abi, abi + ".visible .entry mesh_main" + params + "{}", "entry 5: mesh_main is defined more than once"},
		{"no parameters", params, "()", "entry 5: mesh_main takes ()" + needs},
		{"swapped parameters", params, "(.param .u32 a, .param .u64 b)", "entry 5: mesh_main takes (.u32, .u64)" + needs},
		{"third parameter", "slot", "slot, .param .u8 c", "entry 5: mesh_main takes (.u64, .u32, .u8)" + needs},
		{"float parameter", ".u32 slot", ".f32 slot", "entry 5: mesh_main takes (.u64, .f32)" + needs},
		{"array parameter", "slot", "slot[2]", "entry 5: mesh_main takes (.u64, .u32[2])" + needs},

		{"ABI in hex", "= 6", "= 0x06U", ""},
		{"other ABI", "= 6", "= 60", "abi 4: MESH_RT_ABI is 60; meshd needs 6"},
		{"ABI is a sum", "= 6", "= 6 + 1", "abi 4: MESH_RT_ABI is not set to a number; meshd needs 6"},
		{"ABI unset", " = 6", "", "abi 4: MESH_RT_ABI is not set to a number; meshd needs 6"},
		{"no ABI", abi, "/*" + abi + "*/", "abi 0: the image does not define MESH_RT_ABI, a .visible .global .u32 equal to 6"},
		{"hidden ABI", ".visible .global", ".global", "abi 4: MESH_RT_ABI is not .visible"},
		{"wide ABI", ".u32 MESH", ".u64 MESH", "abi 4: MESH_RT_ABI is a .global .u64; it must be a .visible .global .u32 equal to 6"},
		{"constant ABI", ".global", ".const", "abi 4: MESH_RT_ABI is a .const .u32; it must be a .visible .global .u32 equal to 6"},
		{"array ABI", " = 6", "[1] = {6}", "abi 4: MESH_RT_ABI is a .global .u32[1]; it must be a .visible .global .u32 equal to 6"},

		{"private symbols", abi, abi + ".global .u32 n; .func f() {}", ""},
		{"visible function", abi, abi + ".visible .func f(); .visible .func f() {}", "export 4: f is exported (.visible .func)" + only},
		{"second kernel", abi, abi + ".visible .entry k {}", "export 4: k is exported (.visible .entry)" + only},
		{"weak function", abi, abi + ".weak .func f() {}", "export 4: f is exported (.weak .func)" + only},
		{"common variable", abi, abi + ".common .global .u32 n;", "export 4: n is exported (.common .global)" + only},
		{"second declarator", "= 6", "= 6, n = 1", "export 4: n is exported (.visible .global)" + only},

		{"unused externs", abi, abi + ".extern .func f(); .extern .global .u32 n;", ""},
		{"driver functions", "ret;", "call vprintf; call malloc; call free; call __assertfail;", ""},
		{"extern shared", abi, abi + ".extern .shared .b8 s[]; .func f() { mov.u64 a, s; }", ""},
		{"extern defined later", abi, abi + ".extern .func f(); .func g() { call f; } .func f() {}", ""},
		{"call through a register", "ret;", "call (r), pointer, (a), prototype;", ""},
		{"parameter hides extern", abi, abi + ".extern .func slot();" + ".func f(.reg .u32 slot) { mov.u32 slot, 1; }", ""},
		{"extern in debug data", abi, abi + ".extern .func f(); .section .debug_info { .b64 f }", ""},
		{"extern call", abi, abi + ".extern .func f(); .func g() { call.uni (r), f, (a); }", "extern 4: undefined function f, used by g"},
		{"extern address", abi, abi + ".extern .func f(); .func g() { mov.u64 a, f; }", "extern 4: undefined function f, used by g"},
		{"extern call target", abi, abi + ".extern .func f(); .func g() { t: .calltargets f; }", "extern 4: undefined function f, used by g"},
		{"extern in a table", abi, abi + ".extern .func f(); .global .u64 t[1] = {f};", "extern 4: undefined function f, used by t"},
		{"extern in a table and in code", abi, abi + ".extern .func f(); .global .u64 t[1] = {f};\n.func g() { call f; }", "extern 5: undefined function f, used by t, g"},
		{"extern variable", abi, abi + ".extern .global .u32 free; .func g() { ld.u32 a, [free+4]; }", "extern 4: undefined variable free, used by g"},
		{"extern declared in a body", "ret;", ".extern .func f(); call f;", "extern 9: undefined function f, used by mesh_main"},
		{"extern hidden for a block", abi, abi + ".extern .func f(); .func g() { { .reg .u32 f; mov.u32 f, 1; }\nmov.u64 a, f; }", "extern 5: undefined function f, used by g"},
		{"undeclared call", "ret;", "call f;", "extern 9: undefined function f, used by mesh_main"},
		{"lost body", abi, abi + ".func f(); .func g() { call f; }", "extern 4: undefined function f, used by g"},

		{"no version", ".version 8.8", "", `syntax 2: not valid PTX: expected the .version that starts a PTX file, found ".target"`},
		{"cut-off function", "ret;\n}", "ret;", "syntax 9: the image is cut off inside the function mesh_main"},
		{"cut-off declaration", "ret;\n}", "} .global .u32 n", `syntax 9: the image is cut off: expected ";"`},
		{"open comment", "ret;", "/* ret;", "syntax 9: the image is cut off inside a comment"},
		{"open string", "ret;", `.pragma "no`, "syntax 9: the image is cut off inside a string"},
		{"stray brace", "ret;", "}", `syntax 10: not valid PTX: expected a directive, found "}"`},
		{"stray byte", "ret;", "\x00", `syntax 9: not valid PTX: expected a statement, found "\x00"`},
		{"lost semicolon", "ret;", "mov.b32 %r1, 0 fma.rn.f32 a, b, c, d;", `syntax 9: not valid PTX: expected ";", found "fma"`},
		{"lost bracket", "ret;", "ld.u32 %r1, [%rd1;", `syntax 9: not valid PTX: expected "]", found ";"`},
		{"lost operand", "ret;", "mov.u32 %r1, ;", `syntax 9: not valid PTX: expected an operand, found ";"`},
		{"function in a function", "ret;", ".func f() {}", `syntax 9: not valid PTX: expected ";", found "{"`},
		{"unknown directive", "ret;", ".frob 1;", `syntax 9: not valid PTX: expected a declaration, found ".frob"`},

		{"faults in line order", "sm_100a", "sm_86\n.visible .func f() {\ncall g;\nabs.f32 a, a; }", strings.Join([]string{
			`target 2: .target is "sm_86"; it must be exactly sm_100a`,
			"export 3: f is exported (.visible .func)" + only,
			"extern 4: undefined function g, used by f",
			"float 5: " + ReasonNoFTZ,
		}, "\n")},
	} {
		t.Run(c.name, func(t *testing.T) {
			good := framed(t, "")
			if !strings.Contains(good, c.old) {
				t.Fatalf("the image has no %q", c.old)
			}
			var got []string
			for _, f := range check(t, strings.Replace(good, c.old, c.new, 1)) {
				got = append(got, fmt.Sprintf("%s %d: %s", f.Kind, f.Line, f.Reason))
			}
			if diff := cmp.Diff(c.want, strings.Join(got, "\n")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestExternNamesEachCallerOnce(t *testing.T) {
	image := framed(t, ".extern .func sinf();\n.loc 1 7 2\ncall sinf;\n.loc 1 8 2\ncall sinf;")
	callers := []string{"mesh_main", "a", "b", "c", "d", "e", "f"}
	for _, name := range callers[1:] {
		image += ".func " + name + "() { mov.u64 r, sinf; call sinf; }\n"
	}
	want := []Fault{{
		Kind: Extern, Line: 10, Reason: "undefined function sinf, used by mesh_main, a, b, c, d and 2 more",
		Function: "mesh_main", Symbol: "sinf", Callers: callers, Source: diag.Place{File: "a.c", Line: 7},
	}}
	if diff := cmp.Diff(want, check(t, image+`.file 1 "a.c"`)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
