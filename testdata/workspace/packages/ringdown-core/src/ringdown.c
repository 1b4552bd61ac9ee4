#include "ringdown.h"

#include "ftz.h"

#define STEPS 64
#define STIFFNESS 0.3f
#define DAMPING 1.2f

uint32_t ringdown_task(uint32_t op, uint32_t arg) {
    float x = ftz_float(arg), v = 0;
    for (int step = 0; step < STEPS; step++) {
        v = ftz_div(ftz_sub(v, ftz_mul(STIFFNESS, x)), DAMPING);
        x = ftz_add(x, v);
    }
    if (op == RINGDOWN_AMPLITUDE) {
        return ftz_bits(ftz_sqrt(ftz_add(ftz_mul(x, x), ftz_div(ftz_mul(v, v), STIFFNESS))));
    }
    return ftz_bits(x);
}
