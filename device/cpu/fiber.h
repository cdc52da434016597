/* Functions with stacks of their own, which take turns on one thread. */
#pragma once

#include <stdbool.h>

/* swapcontext makes a system call, which would be most of the cost of a barrier. */
#if defined(__x86_64__)
struct fiber_context {
    void *stack_pointer;
};
#else
#define FIBER_UCONTEXT
#include <ucontext.h>
struct fiber_context {
    ucontext_t registers;
};
#endif

struct fiber {
    struct fiber_context context;
    char *stack;
    struct fiber *next_free;
};

/* A fiber that will run `entry`, which must never return. NULL if there is no memory for it. */
struct fiber *fiber_new(void (*entry)(void));

/* Keeps its stack for the next fiber. It must not be running. */
void fiber_free(struct fiber *fiber);

bool fiber_holds(const struct fiber *fiber, const void *address);

/* Saves the running code's place in `from`, and continues `to`. */
void fiber_switch(struct fiber_context *from, const struct fiber_context *to);
