/* f32 arithmetic in the cluster float mode, so that every member of a mesh
 * computes the same bits. Each operation rounds once, to nearest even, and a
 * subnormal operand or result becomes a zero of the same sign.
 *
 * The GPU has this mode in hardware, and the build selects it. Wasm has no such
 * mode: there each operation is a function that does the flushing itself, and
 * the build refuses f32 arithmetic anywhere else. */
#ifndef FTZ_H
#define FTZ_H

#include <stdint.h>

union ftz_word {
    float value;
    uint32_t bits;
};

static inline uint32_t ftz_bits(float x) { return (union ftz_word){.value = x}.bits; }
static inline float ftz_float(uint32_t bits) { return (union ftz_word){.bits = bits}.value; }

#if defined(__NVPTX__)

static inline float ftz_add(float a, float b) { return a + b; }
static inline float ftz_sub(float a, float b) { return a - b; }
static inline float ftz_mul(float a, float b) { return a * b; }
static inline float ftz_div(float a, float b) { return a / b; }
static inline float ftz_sqrt(float a) { return __builtin_sqrtf(a); }

#else

float ftz_add(float a, float b);
float ftz_sub(float a, float b);
float ftz_mul(float a, float b);
float ftz_div(float a, float b);
float ftz_sqrt(float a);

#endif
#endif
