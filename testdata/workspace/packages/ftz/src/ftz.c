#include "ftz.h"

/* Every source is compiled for every target that needs its package, so code
 * that the GPU has no use for stands behind a test. */
#if !defined(__NVPTX__)

/* A wasm image may do f32 arithmetic only in functions exported as mesh_ftz_*.
 * Inlining would carry the arithmetic out of them. */
#if defined(__wasm32__)
#define HELPER(name) __attribute__((export_name("mesh_ftz_" #name), noinline))
#else
#define HELPER(name)
#endif

#define SIGN 0x80000000u
#define EXPONENT 0x7f800000u
#define GPU_NAN 0x7fffffffu

/* Flushes a subnormal. It also makes every NaN the one that the GPU gives,
 * since wasm leaves a NaN's sign and payload to the machine. It is always
 * inlined, because the optimiser may turn its masks into f32 instructions. */
__attribute__((always_inline)) static inline float flush(float x) {
    uint32_t bits = ftz_bits(x);
    if ((bits & EXPONENT) == 0) bits &= SIGN;
    if ((bits & ~SIGN) > EXPONENT) bits = GPU_NAN;
    return ftz_float(bits);
}

HELPER(add) float ftz_add(float a, float b) { return flush(flush(a) + flush(b)); }
HELPER(sub) float ftz_sub(float a, float b) { return flush(flush(a) - flush(b)); }
HELPER(mul) float ftz_mul(float a, float b) { return flush(flush(a) * flush(b)); }
HELPER(div) float ftz_div(float a, float b) { return flush(flush(a) / flush(b)); }
HELPER(sqrt) float ftz_sqrt(float a) { return flush(__builtin_sqrtf(flush(a))); }

#endif
