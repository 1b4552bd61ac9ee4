/* Each task drains the input queue, adds what it saw to the totals in the view,
 * and returns the number of words so far. */
#include "rt.h"
#include "rt_host.h"

/* Offsets in the view. The manifest's fields name the first three. IN_WORD
 * keeps a word that arrives in two pieces from counting twice. */
enum { LINES = 0x0, WORDS = 0x4, BYTES = 0x8, IN_WORD = 0xc };

enum { COUNTER_TASKS };

static void init(void) {
    for (uint32_t offset = LINES; offset <= IN_WORD; offset += 4) rt_store(RT_VIEW, offset, 0);
}

static uint32_t task(uint32_t op, uint32_t arg) {
    (void)op, (void)arg;
    uint32_t lines = 0, words = 0, bytes = 0, in_word = rt_load(RT_VIEW, IN_WORD);
    for (int32_t c; (c = rt_input_pop()) >= 0; bytes++) {
        uint32_t blank = c == ' ' || (c >= '\t' && c <= '\r');
        lines += c == '\n';
        words += !blank && !in_word;
        in_word = !blank;
    }
    rt_store(RT_VIEW, IN_WORD, in_word);
    rt_add(RT_VIEW, LINES, lines);
    rt_add(RT_VIEW, BYTES, bytes);
    rt_count(COUNTER_TASKS, 1);
    return rt_add(RT_VIEW, WORDS, words) + words;
}

MESH_PROGRAM(init, task)
