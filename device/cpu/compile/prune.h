/*
 * Leaves a file's host code out. Declarations are told apart by their brackets and matched by name
 * alone, so one that merely has the name of something needed is kept too.
 */
#pragma once

#include "base/buffer.h"
#include "base/data/value.h"

enum prune_roots {
    PRUNE_TO_DEVICE_CODE, /* all of it, so that its errors show as they would on a GPU */
    PRUNE_TO_ENTRIES,
};

/* A summary of the code that was kept. */
struct pruned {
    struct value *words;     /* from each to whether it is called; a namespace ends in "::" */
    struct value *functions; /* from each name to whether a kernel has it */
    bool launches;           /* with <<< >>> */
};

/*
 * Copies preprocessed source, keeping its lines, but of the user's declarations only those that the
 * roots need. The entries are the declarations whose names start with "gridci_".
 */
struct pruned prune(struct arena *arena, const char *source, const char *own_folder,
                    enum prune_roots roots, struct buffer *output);
