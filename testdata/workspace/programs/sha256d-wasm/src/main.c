#include "sha256d.h"
#include "rt.h"

MESH_PROGRAM(sha256d_init, sha256d_task)
