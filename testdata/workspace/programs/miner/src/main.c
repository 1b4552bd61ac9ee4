/* miner FIRST COUNT: searches COUNT chunks from chunk FIRST on, and prints the
 * best nonce and its score. A native program has the whole C library. */
#include "sha256d.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREADS 4

struct find {
    uint64_t score;
    uint32_t nonce;
};

static const struct find nothing = {UINT64_MAX, UINT32_MAX};

static _Atomic uint32_t next_chunk;
static uint32_t end_chunk;

/* A tie goes to the lower nonce, so the answer does not depend on which thread
 * took which chunk. */
static struct find better(struct find a, struct find b) {
    return a.score < b.score || (a.score == b.score && a.nonce < b.nonce) ? a : b;
}

static void *work(void *result) {
    struct find best = nothing;
    for (uint32_t chunk; (chunk = atomic_fetch_add(&next_chunk, 1)) < end_chunk;) {
        uint32_t nonce = sha256d_task(SHA256D_SEARCH, chunk);
        best = better(best, (struct find){sha256d_score(nonce), nonce});
    }
    *(struct find *)result = best;
    return NULL;
}

static bool parse(const char *text, uint32_t low, uint32_t high, uint32_t *number) {
    char *rest;
    long long n = strtoll(text, &rest, 10);
    *number = (uint32_t)n;
    return rest != text && *rest == '\0' && n >= low && n <= high;
}

int main(int argc, char **argv) {
    uint32_t first, count;
    if (argc != 3 || !parse(argv[1], 0, SHA256D_CHUNKS - 1, &first) ||
        !parse(argv[2], 1, SHA256D_CHUNKS - first, &count)) {
        fprintf(stderr, "usage: miner FIRST COUNT (within chunks 0 to %u)\n", SHA256D_CHUNKS - 1);
        return 2;
    }
    next_chunk = first;
    end_chunk = first + count;
    sha256d_init();

    pthread_t threads[THREADS];
    struct find finds[THREADS], best = nothing;
    for (int i = 0; i < THREADS; i++) {
        int error = pthread_create(&threads[i], NULL, work, &finds[i]);
        if (error) {
            fprintf(stderr, "miner: cannot start a thread: %s\n", strerror(error));
            exit(1);
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        best = better(best, finds[i]);
    }
    printf("nonce %" PRIu32 " score %016" PRIx64 "\n", best.nonce, best.score);
    return 0;
}
