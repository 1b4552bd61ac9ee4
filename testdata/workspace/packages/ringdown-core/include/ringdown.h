/* A weight on a damped spring, pulled aside and let go. As the swing dies away
 * its numbers sink through the subnormal range, which is just where a CPU and a
 * GPU would part ways without ftz.h. */
#ifndef RINGDOWN_H
#define RINGDOWN_H

#include <stdint.h>

enum {
    RINGDOWN_POSITION = 0, /* where the weight is after the last step */
    RINGDOWN_AMPLITUDE = 3 /* how far it would still swing with no damping */
};

/* arg is the bits of the starting position; the result is a float's bits too. */
uint32_t ringdown_task(uint32_t op, uint32_t arg);

#endif
