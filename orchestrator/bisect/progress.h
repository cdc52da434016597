/*
 * The probes of one bisection, saved before they start and as each ends, so that the same command
 * goes on where a killed one was. It is locked for as long as its process lives.
 */
#pragma once

#include "orchestrator/bisect/probe.h"

struct progress {
    struct arena *arena;
    const char *folder; /* which has the probes' results too; NULL if the record is not open */
    int lock;
    bool finished;
    struct probes probes;
};

/*
 * Takes the unfinished record under `root` of this `question`, less the probes that machines broke,
 * or starts one. It removes any that has not been touched for a week.
 */
bool progress_open(struct arena *arena, const char *root, const struct value *question,
                   struct progress *progress, struct error *error);
bool progress_save(const struct progress *progress, struct error *error);

/* Harmless for a record that is not open. */
void progress_close(struct progress *progress);

/* Where the results of that probe go. */
const char *progress_folder_of(const struct progress *progress, const struct probe *probe);
