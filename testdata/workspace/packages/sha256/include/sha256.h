/* The core of SHA-256 (FIPS 180-4), on big-endian words. Padding is left to the
 * caller. It needs no C library, so it builds for every target. */
#ifndef SHA256_H
#define SHA256_H

#include <stdint.h>

struct sha256 {
    uint32_t word[8];
};

/* The state before the first block. */
extern const struct sha256 sha256_start;

/* Returns the state after one more block of 64 bytes. */
struct sha256 sha256_block(struct sha256 state, const uint32_t block[16]);

#endif
