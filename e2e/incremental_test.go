package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"
)

// The property: whatever was edited, and whatever ran before, a full build leaves
// just what a build from nothing does.
func TestIncrementalEqualsClean(t *testing.T) {
	t.Parallel()
	s := baseSite(t)
	s.replace("packages/lib/src/lib.c", "unsigned scale", "#if __has_include(\"maybe.h\")\n#undef OFFSET\n#define OFFSET 7\n#endif\n__attribute__((weak)) unsigned scale")
	random := rand.New(rand.NewPCG(2026, 12))
	// toggle removes a file, or else makes it.
	toggle := func(name, text string) {
		if os.Remove(s.path(name)) != nil {
			s.write(name, text)
		}
	}
	// swap puts one of two texts in the place of the other.
	swap := func(name, a, b string) {
		if replaceInFile(s.path(name), a, b) != nil {
			s.replace(name, b, a)
		}
	}
	edits := []func(n int){
		func(n int) { // the same size and mtime
			info, err := os.Stat(s.path("packages/lib/include/lib.h"))
			must(t, err)
			before, after, _ := strings.Cut(string(exampleFile(t, s.path("packages/lib/include/lib.h"))), "OFFSET ")
			s.write("packages/lib/include/lib.h", fmt.Sprintf("%sOFFSET %d%s", before, n, after[3:]))
			must(t, os.Chtimes(s.path("packages/lib/include/lib.h"), time.Time{}, info.ModTime()))
		},
		func(n int) { toggle("packages/lib/src/lib.h", fmt.Sprintf("#define OFFSET %d\n", n)) },
		func(int) { toggle("packages/rt/include/maybe.h", "") },
		func(n int) {
			toggle("packages/rt/src/strong.c", fmt.Sprintf("unsigned scale(unsigned x) { return x ^ %d; }\n", n))
		},
		func(n int) { s.replace("programs/worker/src/main.c", "scale(x)", fmt.Sprintf("scale(x) + %d", n)) },
		func(int) { s.replace("packages/rt/include/rt.h", "\n", "\n/* a comment */\n") },
		func(int) { toggle("programs/gpu/variants/gpu-v.toml", "name = \"gpu-v\"\nabi = 6\n") },
		func(int) {
			toggle("programs/cpu-wasm/program.toml", "name = \"cpu\"\nabi = 6\nbackends = [\"wasm\"]\n")
		},
		func(int) { swap("programs/both/program.toml", `["cuda", "wasm"]`, `["wasm"]`) },
		func(int) { swap("sexc.json", "-O2", "-O1") },
		func(n int) { s = s.with("MESH_PTX_ARCH=" + []string{"sm_75", "sm_90"}[n%2]) },
		func(int) { toggle("out/programs/worker/source.hash", "damaged") },
	}
	s.build()
	for round := range 2 * len(edits) {
		edits[round%len(edits)](100 + random.IntN(900))
		edits[random.IntN(len(edits))](100 + random.IntN(900))
		if random.IntN(2) == 0 {
			s.build("-target", []string{"ptx", "wasm", "native"}[random.IntN(3)])
		}
		s.build()
		sameTree(t, s.cleanCatalog(), s.out())
		s.build() // now that the time stamps are old, the next run may be a replay
	}
}
