package e2e

import (
	"encoding/binary"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
)

func TestLLVMVersionsAndArches(t *testing.T) {
	t.Parallel()
	for version, arches := range map[string][]string{"19": {"sm_75", "sm_86", "sm_90a"}, "22": {"sm_75", "sm_86", "sm_90a", "sm_121"}} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			s := emptySite(t)
			s = s.with("MESH_LLVM="+filepath.Dir(need(t, "/usr/lib/llvm-"+version+"/bin/clang")),
				"MESH_ROOT="+filepath.Join(repository, "testdata", "workspace"), "MESH_PROGRAMS_OUT="+s.out())
			for _, arch := range arches {
				s.with("MESH_PTX_ARCH=" + arch).build("-strict")
				text, err := os.ReadFile(filepath.Join(s.out(), "ringdown", "ringdown.ptx"))
				if err != nil || !strings.Contains(string(text), "\n.target "+arch+"\n") || !strings.Contains(string(text), "mul.rn.ftz.f32") {
					t.Errorf("%s: %v\n%s", arch, err, text)
				}
				// NVIDIA's assembler is optional; check must say whether it ran.
				check := s.with("MESH_PTX_ARCH="+arch).build("-target", "check")
				if _, err := exec.LookPath("ptxas"); err == nil {
					check.says("ptxas assembled 4 PTX images", 1)
				} else {
					check.says("ptxas is not on PATH", 1)
				}
			}
			if got := s.answer("hello"); got != 10 {
				t.Errorf("hello answers %d, want 10", got)
			}
			if version == "19" {
				s.with("MESH_PTX_ARCH=sm_121").start().finish(1).says("does not know this arch", 1)
			}
			t.Run("built-ins", func(t *testing.T) { checkBuiltins(t, baseSite(t).with(s.env[0])) })
			t.Run("constants flush", func(t *testing.T) {
				s := baseSite(t).with(s.env[0])
				s.write("programs/gpu/src/main.c", foldingProgram)
				s.build("gpu")
				text := string(exampleFile(t, filepath.Join(s.out(), "gpu", "gpu.ptx")))
				if !strings.Contains(text, "12345") {
					t.Errorf("the products did not fold to zero, as they would be on the GPU:\n%s", text)
				}
			})
			t.Run("faults in C", func(t *testing.T) {
				s := baseSite(t).with(s.env[0])
				for _, folder := range []string{"gpu", "cpu-wasm"} {
					s.replace("programs/"+folder+"/src/main.c", "scale(x)", map[string]string{
						"gpu": "as_bits(__builtin_fmaf(as_float(x), 3, 1))", "cpu-wasm": "as_bits(as_float(x) * 3)",
					}[folder])
				}
				s.start().finish(1).says("programs/gpu/src/main.c:3: fused", 1).says("programs/cpu-wasm/src/main.c:3: f32.mul", 1)
			})
		})
	}
}

const foldingProgram = `#include "rt.h"
static float product(float a, float b) { return a * b; }
static unsigned task(unsigned x) {
    float tiny = 0x1p-126f, half = 0.5f;
    return x + 12345 + as_bits(tiny * half) + as_bits(product(tiny, half));
}
PROGRAM(task)
`

const builtinsProgram = `#include "rt.h"
__extension__ typedef unsigned __int128 u128;
__extension__ typedef __int128 i128;
void *memcpy(void *, const void *, unsigned long), *memmove(void *, const void *, unsigned long), *memset(void *, int, unsigned long);
int memcmp(const void *, const void *, unsigned long);
static u128 io[11];
u128 *EXPORT(compute)(void) {
    u128 a = io[0], b = io[1];
    if (b == 0) return io;
    io[2] = a * b, io[3] = a / b, io[4] = a % (b | 1), io[5] = (u128)((i128)a / (i128)b), io[6] = (u128)((i128)a % (i128)(b | 1));
    io[7] = a << (b & 127), io[8] = a >> (b & 127), io[9] = (u128)((i128)a >> (b & 127));
    char *bytes = memcpy(memset(&io[10], 7, 16), io, 8);
    memmove(bytes + 1, bytes, 8);
    bytes[15] = memcmp(&io[0], &io[1], 16) < 0;
    return io;
}
static unsigned task(unsigned x) { return x; }
PROGRAM(task)
`

// checkBuiltins holds the functions that we supply to wasm against math/big.
func checkBuiltins(t *testing.T, s *site) {
	t.Helper()
	s.write("programs/cpu-wasm/src/main.c", builtinsProgram)
	s.build("cpu")
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	module, err := runtime.Instantiate(t.Context(), exampleFile(t, filepath.Join(s.out(), "cpu", "cpu.wasm")))
	must(t, err)
	at, err := module.ExportedFunction("compute").Call(t.Context())
	must(t, err)
	io, _ := module.Memory().Read(uint32(at[0]), 11*16)

	whole := new(big.Int).Lsh(big.NewInt(1), 128)
	number := func(i int) *big.Int {
		bytes := slices.Clone(io[16*i : 16*i+16])
		slices.Reverse(bytes)
		return new(big.Int).SetBytes(bytes)
	}
	signed := func(x *big.Int) *big.Int {
		if x.Bit(127) == 1 {
			return new(big.Int).Sub(x, whole)
		}
		return x
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		for word := range 4 {
			binary.LittleEndian.PutUint64(io[8*word:], []uint64{0, ^uint64(0), random.Uint64(), random.Uint64() >> random.IntN(64)}[random.IntN(4)])
		}
		a, b := number(0), number(1)
		if b.Sign() == 0 {
			continue
		}
		_, err := module.ExportedFunction("compute").Call(t.Context())
		must(t, err)
		z := func() *big.Int { return new(big.Int) }
		odd, shift := z().SetBit(b, 0, 1), uint(io[16]&127)
		for i, want := range []*big.Int{
			z().Mul(a, b), z().Quo(a, b), z().Rem(a, odd), z().Quo(signed(a), signed(b)), z().Rem(signed(a), signed(odd)),
			z().Lsh(a, shift), z().Rsh(a, shift), z().Rsh(signed(a), shift),
		} {
			if got := number(2 + i); got.Cmp(want.Mod(want, whole)) != 0 {
				t.Fatalf("operation %d on %#x and %#x gives %#x, want %#x", i, a, b, got, want)
			}
		}
		want := slices.Concat(io[:1], io[:8], []byte{7, 7, 7, 7, 7, 7, 0})
		if slices.Compare(io[:16], io[16:32]) < 0 {
			want[15] = 1
		}
		if !slices.Equal(io[160:], want) {
			t.Fatalf("the memory functions give %x, want %x", io[160:], want)
		}
	}
}
