package manifest

import (
	"strings"
	"testing"
)

// Pieces of manifests. Each but head is one line, unless its comment says more.
const (
	head      = "name = \"a\"\nabi = 6\n"
	wasm      = "backends = [\"wasm\"]\n"
	native    = "backends = [\"native\"]\n"
	periodic  = "policy = \"periodic\"\n"
	job       = "policy = \"job\"\n"
	lockstep  = "peer = \"lockstep\"\n"
	placement = "place = \"pin\"\nplace_frame = 0\nplace_show = 16\nplace_state = [\"0:4\"]\nplace_out = [\"4:4\"]\n" // five lines
)

func TestEachRuleBrokenAlone(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"abi = 6", "error 1: name is missing"},
		{"abi = 6\nname = 7", `error 2: name must be a string, not 7 | write name = "7"`},
		{"abi = 6\nname = \"Big\"", `warning 2: name "Big" must be 1 to 15 lower-case`},
		{"abi = 6\nname = \"\"", `warning 2: name "" must be 1 to 15`},
		{"abi = 6\nname = \"a234567890123456\"", `warning 2: name "a234567890123456" must be 1 to 15`},
		{`name = "a"`, "warning 1: abi is missing | add abi = 6"},
		{"name = \"a\"\nabi = 5", "warning 2: abi must be 6, not 5"},
		{"name = \"a\"\nabi = \"6\"", `warning 2: abi must be 6, not "6" | write abi = 6`},

		{head + `backends = "wasm"`, `error 3: backends must be a list of strings, not "wasm" | write backends = ["wasm"]`},
		{head + `backends = []`, "error 3: backends is empty"},
		{head + "backends = [\"wsam\"]\ntask_ms = 1", `error 3: unknown backend "wsam"; did you mean "wasm"?`},
		{head + `backends = ["cuda", "cuda"]`, `error 3: backends lists "cuda" twice`},
		{head + `backends = ["native", "wasm"]`, `error 3: the backend "native" must stand alone`},

		{head + "wraps = 1", `warning 3: unknown key "wraps"; did you mean "warps"?`},
		{head + `Name = "a"`, `warning 3: unknown key "Name"; did you mean "name"?`},
		{head + `build_os = "Darwin"`, "warning 3: unknown key \"build_os\" | build-os is a comment and not a key: write `# build-os: Darwin`"},

		{head + `float = "ieee"`, `warning 3: float = "ieee" is allowed only with backends = ["wasm"]`},
		{head + "backends = [\"wasm\", \"metal\"]\nfloat = \"ieee\"", `warning 4: float = "ieee" is allowed only with`},
		{head + native + `float = "ieee"`, `warning 4: float is allowed only with the backend "cuda", "metal" or "wasm"`},
		{head + native + lockstep, `warning 4: peer = "lockstep" is not allowed with the backend "native"`},
		{head + wasm + lockstep + `float = "ieee"`, `warning 4: peer = "lockstep" is not allowed with float = "ieee"`},
		{head + wasm + "mem_mb = 4097", "warning 4: mem_mb must be from 1 to 4096 for wasm, not 4097"},
		{head + periodic, `warning 3: hz is required with policy = "periodic"`},
		{head + "policy = \"periodc\"\nhz = 1",
			`warning 3: policy must be "on_demand", "continuous", "periodic" or "job", not "periodc"; did you mean "periodic"?`},
		{head + `inbox = "0:4:4"`, "warning 3: inbox_type is required with inbox"},
		{head + `fields = ["a:u32"]`, `warning 3: field "a:u32" must be name:type:offset`},
		{head + `fields = [":u32:0"]`, `warning 3: field ":u32:0" must be name:type:offset`},
		{head + `fields = ["a:u32:4:8"]`, `warning 3: field "a:u32:4:8" must be name:type:offset`},
		{head + `fields = ["a:u16:0x04"]`, `warning 3: field "a:u16:0x04" has the unknown type "u16"`},
	} {
		_, list := parse(t, c.text)
		wantOne(t, list, c.want)
	}
}

func TestNameInTheWrongCase(t *testing.T) {
	_, list := parse(t, "abi = 6\nName = \"a\"")
	if len(list) != 2 {
		t.Fatal(list)
	}
	wantOne(t, list[:1], `warning 2: unknown key "Name"; did you mean "name"?`)
	wantOne(t, list[1:], `error 2: name is missing: "Name" is another key`)
}

func TestInvalidMemoryFallsBack(t *testing.T) {
	for _, bad := range []string{"0", "4097", `"1"`, "-1"} {
		if m, _ := parse(t, head+wasm+"mem_mb = "+bad); m.MemMB != 64 {
			t.Errorf("mem_mb = %s gives %d", bad, m.MemMB)
		}
	}
}

// TestEveryKey restates meshd's rules apart from the table, edge by edge.
func TestEveryKey(t *testing.T) {
	tested := map[string]bool{"name": true, "abi": true, "backends": true}
	for _, c := range []struct{ keys, needs, good, bad string }{
		{"view_bytes view_abi snap_bytes shared_bytes scratch_bytes fanout param min_mem_mb", "", "0 0xffffffff", `-1 1.0 "1"`},
		{"arg request arch colocate_with", "", `"x"`, `1 ["x"]`},
		{"counters reads feeds prefer avoid", "", `[] ["x"]`, `"x"`},
		{"fields", "", `["a:u32:0","b:i32:08","c:f32:0x0c","d:u64:1_6","e:u8:1"]`, "1"},
		{"autostart", "", "true false", `1 "true"`},
		{"nodes", "", `1 "fit"`, `0 "all"`},
		{"replicas", "", `1 "all"`, `0 "fit"`},
		{"warps", "", "1 32", "0 33"},
		{"sms", "", "0 2", "3 -2"},
		{"priority", "", "-10 10", "-11 11"},
		{"input", "", `64 "0:64"`, "true -1"},
		{"in_flight", "", `"batch" "free"`, `"x"`},
		{"spread", "", `"spread" "pack"`, `"x"`},
		{"migrate", "", `"state" "restart" "never"`, `"x"`},
		{"peer", "", `"none" "lockstep"`, `"x"`},
		{"policy", "", `"on_demand" "continuous" "job"`, `"x"`},
		{"place", "", `"none"`, `"x"`},
		{"float", "", `"ftz"`, `"x"`},
		{"mem_mb", wasm, "1 4096", "0 4097"},
		{"mem_mb", native, "1 4097", "0"},
		{"task_ms", wasm, "1 60000", "0 60001"},
		{"cpu", wasm, "0.01 1 1024.0", "0 0.009 1025"},
		{"cpu", native, "2", `"2"`},
		{"nice", native, "0 19", "-1 20"},
		{"background", native, "true", "1"},
		{"device", native, `"cpu" "gpu"`, `"x"`},
		{"hz", periodic, "1 1000", "0 1001"},
		{"job_base", job, "8", `"8"`},
		{"job_out job_payload", job, `"0:4"`, "1"},
		{"group", lockstep, `"g"`, "1"},
		{"group_size", lockstep, "2", `"2"`},
		{"group_members", lockstep, `["all"]`, `"all"`},
		{"place_frame place_show", placement, "0", `"0"`},
		{"place_state place_out", placement, `["0:4"]`, "0"},
		{"inbox_type", "inbox = \"0:4:4\"\n", `"msg"`, "1"},
	} {
		for key := range strings.FieldsSeq(c.keys) {
			tested[key] = true
			check := func(context, value, want string) {
				t.Helper()
				_, list := parse(t, key+" = "+value+"\n"+head+without(key, context))
				if want != "" {
					wantOne(t, list, "warning 1: "+key+want)
				} else if list != nil {
					t.Errorf("%s = %s: %v", key, value, list)
				}
			}
			for value := range strings.FieldsSeq(c.good) {
				check(c.needs, value, "")
				if c.needs != "" {
					check("", value, " is allowed only with ")
				}
			}
			for value := range strings.FieldsSeq(c.bad) {
				check(c.needs, value, " must be ")
			}
			if c.needs == placement {
				_, list := parse(t, head+without(key, placement))
				wantOne(t, list, "warning 3: "+key+` is required with place = "pin" or "split"`)
			}
		}
	}
	tested["inbox"] = true // as the context of inbox_type
	if len(tested) != 54 || len(keyIndex) != 54 || len(keys) != 54 {
		t.Errorf("tested %d keys of %d; meshd has 54", len(tested), len(keys))
	}
}

// without gives text less the line that sets key.
func without(key, text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, key+" =") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
