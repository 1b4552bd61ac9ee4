/* The example runtime. A program is two functions,
 *
 *     void init(void);                            runs once, before any task
 *     uint32_t task(uint32_t op, uint32_t arg);   does one piece of work
 *
 * and MESH_PROGRAM(init, task) wraps them in the entry points that an image
 * must have on the target being compiled for. Op 0 is a program's main work,
 * and its own further ops start at 3.
 *
 * This is not meshd's runtime, whose kernel stays resident and takes tasks
 * from a mailbox. This kernel runs one batch and returns. */
#ifndef RT_H
#define RT_H

#include <stdint.h>

#define RT_ABI 6
#define RT_OP_INIT 1

/* The init of a program that has nothing to prepare. */
static inline void rt_no_init(void) {}

#if defined(__NVPTX__)

/* One call. The host passes mesh_main an array of them, and thread i answers
 * call i. Threads run in no order, so RT_OP_INIT needs a launch to itself. */
struct rt_call {
    uint32_t op, arg, result;
};

static inline uint32_t rt_thread(void) {
    uint32_t block = __nvvm_read_ptx_sreg_ctaid_x();
    return block * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
}

#define MESH_PROGRAM(init, task)                                                          \
    uint32_t MESH_RT_ABI = RT_ABI;                                                        \
    __attribute__((nvptx_kernel)) void mesh_main(struct rt_call *calls, uint32_t count) { \
        uint32_t i = rt_thread();                                                         \
        if (i >= count) return;                                                           \
        if (calls[i].op == RT_OP_INIT) init();                                            \
        else calls[i].result = task(calls[i].op, calls[i].arg);                           \
    }

#elif defined(__wasm32__)

#define RT_EXPORT(name) __attribute__((export_name(#name))) name

#define MESH_PROGRAM(init, task)                             \
    uint32_t RT_EXPORT(mesh_rt_abi)(void) { return RT_ABI; } \
    void RT_EXPORT(mesh_init)(void) { init(); }              \
    uint32_t RT_EXPORT(mesh_task)(uint32_t op, uint32_t arg) { return task(op, arg); }

#endif
#endif
