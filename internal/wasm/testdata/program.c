// A good image but for scale and third. The tests know their line numbers.
#include "third.h"

#define EXPORT(name) __attribute__((export_name(name)))

__attribute__((import_module("mesh"), import_name("host_ns"))) long long host_ns(void);

float dropped_by_the_linker(float x) { return x * x * x - x / 7.0f + x * 9.0f; }

EXPORT("mesh_ftz_add") float add(float a, float b) { return a + b; }

static float scale(float x) {
    float square = x * x;
    return third(square);
}

EXPORT("mesh_init") void init(void) {}
EXPORT("mesh_task") int task(int a, int b) { return (int)scale((float)a) + b + (int)host_ns(); }
EXPORT("mesh_rt_abi") int abi(void) { return 6; }
