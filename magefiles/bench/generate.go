package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// functionsPerLibrary is how many looping functions each library has. A program
// calls one from each of the libraries that it names.
const functionsPerLibrary = 8

// A tree is a workspace being generated: the content of each file by its path.
type tree map[string]string

func (t tree) write(dir string) error {
	for name, text := range t {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// The files that the benchmark edits.
const (
	commonHeader = "packages/lib00/include/mesh/base.h"
	editedSource = "programs/prog00/src/main.c"
)

func newTree() tree {
	return tree{
		"sexc.json": `{"name": "bench", "workspaces": ["packages/*", "programs/*"],
 "cflags": ["-std=c17", "-Wall", "-Wextra", "-Wpedantic", "-Werror"],
 "profiles": {"release": {"cflags": ["-O2", "-DNDEBUG"]}}}
`,
		commonHeader: `#pragma once
#include <stddef.h>
#include <stdint.h>
static inline uint32_t rotl(uint32_t x, uint32_t n) { return x << (n & 31) | x >> (-n & 31); }
#if defined(__NVPTX__)
#define PROGRAM(task) uint32_t MESH_RT_ABI = 6; \
  __attribute__((nvptx_kernel)) void mesh_main(uint32_t *words, uint32_t n) { words[0] = task(words, n); }
#elif defined(__wasm32__)
#define EXPORT(name) __attribute__((export_name(#name))) name
#define PROGRAM(task) static uint32_t words[256]; uint32_t EXPORT(mesh_rt_abi)(void) { return 6; } \
  void EXPORT(mesh_init)(void) {} uint32_t EXPORT(mesh_task)(uint32_t op, uint32_t n) { return task(words, n & 255) + op; }
#else
#include <stdio.h>
#define PROGRAM(task) int main(int argc, char **argv) { static uint32_t words[256]; printf("%s %u\n", *argv, task(words, argc & 255)); }
#endif
`,
	}
}

func library(i int) string { return fmt.Sprintf("lib%02d", i) }

func (t tree) addPackage(dir, kind string, libraries []int) {
	dependencies := map[string]string{}
	for _, i := range libraries {
		dependencies["@bench/"+library(i)] = "workspace:*"
	}
	listed, _ := json.Marshal(dependencies)
	t[dir+"/sexc.json"] = fmt.Sprintf(`{"name": "@bench/%s", "version": "0.1.0", "kind": %q, "dependencies": %s}`+"\n", filepath.Base(dir), kind, listed)
}

// loops are the bodies of library functions, in turn. K stands for a constant.
var loops = []string{
	`uint32_t h = K;
    for (uint32_t i = 0; i < n; i++) h = rotl(h ^ w[i], 5) * 0x01000193u + i;
    return h;`,
	`uint32_t crc = ~K;
    for (uint32_t i = 0; i < n; i++) {
        crc ^= w[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320u & -(crc & 1));
    }
    return ~crc;`,
	`for (uint32_t i = 1; i < n; i++) {
        uint32_t v = w[i] ^ K, j = i;
        for (; j > 0 && w[j - 1] > v; j--) w[j] = w[j - 1];
        w[j] = v;
    }
    return w[n / 2];`,
	`uint32_t sum = 0;
    for (uint32_t i = 0; i < n / 8; i++)
        for (uint32_t j = 0; j < n / 8; j++) sum += (w[i * 8 + j % 8] + K) * w[j * 8 + i % 8];
    return sum;`,
}

func (t tree) addLibrary(i int, dependencies ...int) {
	name := library(i)
	t.addPackage("packages/"+name, "library", dependencies)
	header, source := "#pragma once\n#include \"mesh/base.h\"\n", fmt.Sprintf("#include \"mesh/%s.h\"\n", name)
	for _, d := range dependencies {
		header += fmt.Sprintf("#include \"mesh/%s.h\"\n", library(d))
	}
	for f := range functionsPerLibrary {
		signature := fmt.Sprintf("uint32_t %s_f%d(uint32_t *w, uint32_t n)", name, f)
		header += signature + ";\n"
		source += fmt.Sprintf("\n%s {\n    %s\n}\n", signature, strings.ReplaceAll(loops[(i+f)%len(loops)], "K", fmt.Sprintf("%du", 1000*i+f+1)))
	}
	t[fmt.Sprintf("packages/%s/include/mesh/%[1]s.h", name)] = header
	t[fmt.Sprintf("packages/%s/src/%[1]s.c", name)] = source
}

func (t tree) addImage(folder, kind string, seed int, libraries ...int) {
	t.addPackage("programs/"+folder, kind, libraries)
	var includes, calls string
	for _, i := range libraries {
		includes += fmt.Sprintf("#include \"mesh/%s.h\"\n", library(i))
		calls += fmt.Sprintf(" + %s_f%d(w, n)", library(i), seed%functionsPerLibrary)
	}
	t["programs/"+folder+"/src/main.c"] = fmt.Sprintf("%s\nstatic uint32_t task(uint32_t *w, uint32_t n) { return /*edit*/ %du%s; }\n\nPROGRAM(task)\n", includes, seed, calls)
}

func manifest(name, backends string) string {
	return fmt.Sprintf("name = %q\nabi = 6\nbackends = [%s]\n", name, backends)
}

// realShape is 95 libraries and 15 programs: 12 for the GPU, with closures of 70
// packages; 6 of those for wasm too and 3 native, with closures of 24; and 7 variants.
func realShape() tree {
	const core, gpu, own = 18, 64, 5 // the last library of each layer, and a program's share of the rest
	t := newTree()
	t.addLibrary(0)
	for i := 1; i < 95; i++ {
		switch i {
		case core - 1, gpu - 1: // each gathers all that is below it
			var all []int
			for j := range i {
				all = append(all, j)
			}
			t.addLibrary(i, all...)
		default:
			t.addLibrary(i, 0, min(i/4, core-2))
		}
	}
	for p := range 15 {
		name, backends := fmt.Sprintf("prog%02d", p), `"cuda"`
		var libraries []int
		for k := range own {
			libraries = append(libraries, gpu+(p*own+k)%(95-gpu))
		}
		if p >= 12 {
			backends = `"native"`
			t.addImage(name, "executable", p, append(libraries, core-1)...)
		} else {
			t.addImage(name, "ptx", p, append(libraries, gpu-1)...)
		}
		if p < 6 {
			backends += `, "wasm"`
			t.addImage(name+"-wasm", "wasm", p, append(libraries, core-1)...)
		}
		t["programs/"+name+"/program.toml"] = manifest(name, backends)
		for v := range map[int]int{0: 1, 1: 2, 2: 4}[p] {
			variant := fmt.Sprintf("%s-v%d", name, v)
			t["programs/"+name+"/variants/"+variant+".toml"] = manifest(variant, backends)
		}
	}
	return t
}

// wide is so many small programs on three libraries: half for the GPU, half wasm.
func wide(programs int) tree {
	t := newTree()
	t.addLibrary(0)
	t.addLibrary(1, 0)
	t.addLibrary(2, 0)
	for p := range programs {
		name := fmt.Sprintf("prog%02d", p)
		t.addImage(name, []string{"ptx", "wasm"}[p%2], p, 1+p/2%2)
		t["programs/"+name+"/program.toml"] = manifest(name, []string{`"cuda"`, `"wasm"`}[p%2])
	}
	return t
}
