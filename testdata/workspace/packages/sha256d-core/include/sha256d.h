/* Proof of work: find the nonce that gives a block header the lowest double
 * SHA-256. The header is that of Bitcoin's first block, so there is a known
 * prize: nonce 2083236893, in chunk 508602. */
#ifndef SHA256D_H
#define SHA256D_H

#include <stdint.h>

/* Chunk n is the SHA256D_CHUNK nonces from n * SHA256D_CHUNK on. */
#define SHA256D_CHUNK 4096u
#define SHA256D_CHUNKS (UINT32_MAX / SHA256D_CHUNK + 1)

enum {
    SHA256D_SEARCH = 0, /* arg is a chunk; the result is its best nonce */
    SHA256D_PROBE = 3   /* arg is a nonce; the result is the top half of its score */
};

/* Must return before either of the others is called. */
void sha256d_init(void);

/* The top 64 bits of the hash, read as a little-endian number. Lower is better. */
uint64_t sha256d_score(uint32_t nonce);

uint32_t sha256d_task(uint32_t op, uint32_t arg);

#endif
