/* The smallest program: its answer shows that an image loaded and ran. */
#ifndef HELLO_H
#define HELLO_H

#include <stdint.h>

static inline uint32_t hello_task(uint32_t op, uint32_t arg) {
    (void)op;
    return arg * 3 + 7;
}

#endif
