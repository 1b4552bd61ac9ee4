/* Some of the functions that a wasm program may import from meshd. An image
 * imports only those it calls, and the build refuses a name or a signature that
 * meshd does not offer. */
#ifndef RT_HOST_H
#define RT_HOST_H

#include <stdint.h>

#define RT_IMPORT(name) __attribute__((import_module("mesh"), import_name(#name)))

/* The window onto the program's view: memory that meshd keeps and shows. State
 * belongs there, because linear memory does not outlive a restart. */
#define RT_VIEW 0

RT_IMPORT(ld32) uint32_t rt_load(uint32_t window, uint32_t offset);
RT_IMPORT(st32) void rt_store(uint32_t window, uint32_t offset, uint32_t value);

/* Adds atomically, and returns the old value. */
RT_IMPORT(add32) uint32_t rt_add(uint32_t window, uint32_t offset, uint32_t amount);

/* Takes the next byte of the input queue; negative when the queue is empty. */
RT_IMPORT(input_pop) int32_t rt_input_pop(void);

/* Adds to one of the counters that the manifest names. */
RT_IMPORT(count) void rt_count(uint32_t counter, uint32_t amount);

#endif
