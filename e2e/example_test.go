package e2e

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/meshbuildprograms/mesh-build-programs/internal/manifest"
)

func TestExampleManifestsRaiseNothing(t *testing.T) {
	var names []string
	for _, pattern := range []string{"*/program.toml", "*/variants/*.toml"} {
		files, err := filepath.Glob("../testdata/workspace/programs/" + pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range files {
			m, faults := manifest.Parse(file, exampleFile(t, file))
			if len(faults) > 0 {
				t.Fatal(faults)
			}
			names = append(names, m.Name)
		}
	}
	if want := []string{"hello", "macinfo", "miner", "ringdown", "sha256d", "wordcount", "hello-fast"}; !slices.Equal(names, want) {
		t.Errorf("the example has %v, want %v", names, want)
	}
}

func TestExampleWasmAnswers(t *testing.T) {
	for _, program := range examplePrograms() {
		t.Run(program.name, func(t *testing.T) {
			image := exampleLoadWasm(t, program.name, &exampleHost{})
			for _, call := range program.calls {
				if got := image.task(call.op, call.arg); got != call.result {
					t.Fatalf("op %d on %#08x gives %#08x, want %#08x", call.op, call.arg, got, call.result)
				}
			}
		})
	}
}

// TestExampleAnswersHaveTeeth checks the reference answers themselves: agreeing
// with them would prove little if they were wrong, or never met a subnormal.
func TestExampleAnswersHaveTeeth(t *testing.T) {
	if got := exampleBestNonce(exampleGenesisNonce/exampleChunk, 1); got != exampleGenesisNonce {
		t.Errorf("the search finds %d, and not the nonce of Bitcoin's first block", got)
	}
	differ := 0
	for _, bits := range exampleFloats() {
		x := math.Float32frombits(bits)
		flushed, _ := exampleRingdown(exampleFlush, x)
		plain, _ := exampleRingdown(func(x float32) float32 { return x }, x)
		if !math.IsNaN(float64(plain)) && flushed != plain {
			differ++
		}
	}
	if differ < 100 {
		t.Errorf("only %d inputs tell flush-to-zero from IEEE arithmetic", differ)
	}
}

func TestExampleFloatHelpers(t *testing.T) {
	image, mode := exampleLoadWasm(t, "ringdown", &exampleHost{}), exampleMode(exampleFlush)
	check := func(name string, want float32, operands ...uint32) {
		t.Helper()
		if got := image.call("mesh_ftz_"+name, operands...); got != math.Float32bits(want) {
			t.Fatalf("%s of %#08x gives %#08x, want %#08x", name, operands, got, math.Float32bits(want))
		}
	}
	edges := exampleEdgeFloats()
	for _, a := range edges {
		x := math.Float32frombits(a)
		check("sqrt", mode.sqrt(x), a)
		for _, b := range edges {
			y := math.Float32frombits(b)
			check("add", mode.add(x, y), a, b)
			check("sub", mode.sub(x, y), a, b)
			check("mul", mode.mul(x, y), a, b)
			check("div", mode.div(x, y), a, b)
		}
	}
}

func TestExampleWordcount(t *testing.T) {
	const text = "  Der Fluß\tfließt,\n\nword by word\r\nand on"
	host := &exampleHost{}
	for i := range host.view {
		host.view[i] = 0xff // mesh_init has to clear what it uses
	}
	image := exampleLoadWasm(t, "wordcount", host)

	var sent string
	var tasks uint32
	for piece := range slices.Chunk([]byte(text), 5) { // so that words are cut in two
		host.input, sent, tasks = piece, sent+string(piece), tasks+1
		want := [3]int{strings.Count(sent, "\n"), len(strings.Fields(sent)), len(sent)}
		result := image.task(exampleMainOp, 0)
		var got [3]int
		for i := range got {
			got[i] = int(binary.LittleEndian.Uint32(host.view[4*i:]))
		}
		if got != want || int(result) != want[1] || host.counters[0] != tasks {
			t.Fatalf("after %q: the view has %v, want %v; result %d; %d tasks counted of %d",
				sent, got, want, result, host.counters[0], tasks)
		}
	}
}

func TestExampleMiner(t *testing.T) {
	miner := filepath.Join(exampleCatalog(t), "miner", hostTriple(), "miner")
	for _, c := range []struct{ first, count uint32 }{
		{0, 1}, {7, 13}, {exampleGenesisNonce/exampleChunk - 2, 8}, {math.MaxUint32/exampleChunk - 1, 2},
	} {
		nonce := exampleBestNonce(c.first, c.count)
		want := fmt.Sprintf("nonce %d score %016x\n", nonce, exampleScore(nonce))
		if got := exampleOutput(t, miner, fmt.Sprint(c.first), fmt.Sprint(c.count)); got != want {
			t.Errorf("miner %d %d prints %q, want %q", c.first, c.count, got, want)
		}
	}
}

func TestExampleMacinfo(t *testing.T) {
	entry := filepath.Join(exampleCatalog(t), "macinfo")
	if hash := exampleFile(t, filepath.Join(entry, "source.hash")); len(hash) != 17 {
		t.Errorf("source.hash holds %q", hash)
	}
	macinfo := filepath.Join(entry, hostTriple(), "macinfo")
	if runtime.GOOS != "darwin" {
		if _, err := os.Stat(macinfo); !os.IsNotExist(err) {
			t.Errorf("want no binary on %s, but Stat gives %v", runtime.GOOS, err)
		}
		return
	}
	if got, want := exampleOutput(t, macinfo), exampleOutput(t, "/usr/sbin/sysctl", "-n", "hw.model", "hw.memsize"); got != want {
		t.Errorf("macinfo prints %q, want %q", got, want)
	}
}

func exampleFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func exampleOutput(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	return string(out)
}
