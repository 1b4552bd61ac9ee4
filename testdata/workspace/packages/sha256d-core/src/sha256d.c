#include "sha256d.h"

#include "sha256.h"

/* The 80-byte header, less its last word, the nonce. */
static const uint32_t header[19] = {
    0x01000000,                                     /* version */
    0, 0, 0, 0, 0, 0, 0, 0,                         /* previous block */
    0x3ba3edfd, 0x7a7b12b2, 0x7ac72c3e, 0x67768f61, /* Merkle root */
    0x7fc81bc3, 0x888a5132, 0x3a9fb8aa, 0x4b1e5e4a,
    0x29ab5f49,                                     /* time */
    0xffff001d,                                     /* target */
};

/* The header's first block holds no nonce, so it is hashed only once. */
static struct sha256 midstate;

void sha256d_init(void) { midstate = sha256_block(sha256_start, header); }

uint64_t sha256d_score(uint32_t nonce) {
    /* Padding is a one bit after the message, and its length in the last word. */
    uint32_t tail[16] = {header[16], header[17], header[18], __builtin_bswap32(nonce), 1u << 31, [15] = 80 * 8};
    struct sha256 once = sha256_block(midstate, tail);

    uint32_t digest[16] = {[8] = 1u << 31, [15] = 32 * 8};
    for (int i = 0; i < 8; i++) digest[i] = once.word[i];
    struct sha256 twice = sha256_block(sha256_start, digest);

    return (uint64_t)__builtin_bswap32(twice.word[7]) << 32 | __builtin_bswap32(twice.word[6]);
}

uint32_t sha256d_task(uint32_t op, uint32_t arg) {
    if (op == SHA256D_PROBE) return (uint32_t)(sha256d_score(arg) >> 32);

    uint32_t first = arg * SHA256D_CHUNK, best = first;
    uint64_t lowest = UINT64_MAX;
    for (uint32_t i = 0; i < SHA256D_CHUNK; i++) {
        uint64_t score = sha256d_score(first + i);
        if (score < lowest) lowest = score, best = first + i;
    }
    return best;
}
