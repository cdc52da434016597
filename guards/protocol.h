/*
 * The guards are a library that replaces libcuda.so.1 in a test's process, and forwards all but
 * allocations to the real driver. Because it is found by that name, it also works for programs that
 * link the CUDA runtime statically. This header is all that it shares with gridci.
 */
#pragma once

#include <stdint.h>

/* Beside the library is a link of this name to the real driver. */
#define GUARDS_DRIVER_LINK "libgridci-driver.so"

/* The first has a guard_mode's number. The second names the folder for GUARDS_REPORT_FILE. */
#define GUARDS_MODE_VARIABLE "GRIDCI_GUARDS_MODE"
#define GUARDS_FOLDER_VARIABLE "GRIDCI_GUARDS_FOLDER"
#define GUARDS_REPORT_FILE "guards"

enum guard_mode {
    GUARDS_OFF,
    GUARDS_ON,
    /* The rest are for rerunning a failed test. sitecustomize.py has the last two's numbers. */
    GUARDS_UNPOISONED, /* memory holds zeros or its last owner's data, as in a pool */
    GUARDS_TRACED,     /* it waits for each kernel, and knows where each allocation was made */
    GUARDS_PADDED,     /* likewise, with a page of poison in place of the unmapped one */
};

/* Why an allocation was left to the driver. */
enum guard_gap {
    GAP_GRAPH,
    GAP_TOO_MANY,
    GAP_NO_MEMORY,
    GAP_OTHER_KIND,
    GAP_UNSUPPORTED,
    GUARD_GAPS,
};

/* Words in a fault's finding, which gridci replaces once it knows which of the two it was. */
#define GUARDS_OUT_OF_BOUNDS "read or wrote out of bounds"

enum { GUARDS_TEXT_SIZE = 1000 };

/* A file that all processes of one worker map. It starts as zeros. */
struct guard_report {
    int32_t finder;   /* the first process to have a finding; it is set after the next two */
    int32_t is_fault; /* the device refused an address, rather than poison being overwritten */
    char finding[GUARDS_TEXT_SIZE];
    char clue[GUARDS_TEXT_SIZE]; /* the first sign that unwritten memory was used */
    uint64_t guarded, unguarded[GUARD_GAPS];
};
