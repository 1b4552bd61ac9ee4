#include "hello.h"
#include "rt.h"

MESH_PROGRAM(rt_no_init, hello_task)
