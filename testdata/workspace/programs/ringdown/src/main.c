#include "ringdown.h"
#include "rt.h"

MESH_PROGRAM(rt_no_init, ringdown_task)
