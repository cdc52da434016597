/* Between gridci and a kernel that was compiled for the CPU. Valid as C and as C++. */
#pragma once

enum { GRIDCI_WARP_SIZE = 32, GRIDCI_MOST_SHARED = 227 << 10 };

struct gridci_index {
    unsigned x, y, z;
};

/* The values that the lanes of a warp exchange. */
struct gridci_warp_values {
    unsigned present;
    unsigned long long values[GRIDCI_WARP_SIZE];
};

enum gridci_stop { GRIDCI_STOP_FAULT, GRIDCI_STOP_REFUSED, GRIDCI_STOP_UNSUPPORTED };

/* A module exports one of these as `gridci_machine`, and gridci keeps it up to date. */
struct gridci_machine {
    struct gridci_index thread, block, block_size, grid_size;
    unsigned lane;
    unsigned iterations; /* of `while` loops, in this launch */
    void *shared;        /* the dynamic shared memory; its address is fixed for a host thread */

    /* Waits for the whole block; returns how many of its threads gave a true predicate. */
    unsigned (*barrier)(int predicate, const char *file, int line);
    /* Waits for the lanes in `mask`. An empty mask takes whichever lanes arrive. */
    const struct gridci_warp_values *(*warp_sync)(unsigned mask, unsigned long long value);
    /* Lets the block's other threads run. A thread that spins must call it. */
    void (*yield)(void);
    /* Ends the launch, unless the address is of a local variable, which a GPU has in registers. */
    void (*misaligned)(const void *address);
    /* Ends the launch, and does not return. */
    void (*stop)(enum gridci_stop why, const char *what);
};
