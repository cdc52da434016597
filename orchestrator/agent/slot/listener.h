/* GitHub's runner program, Runner.Listener, started for one job and followed by what it prints. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

struct listener {
    struct helper helper;
    bool has_job;           /* or had: there is only ever the one */
    int failed_withdrawals; /* for the owner to count */

    struct slot *slot;
    double started;
    struct buffer line;
    char last_line[300];
};

/* `configuration` is the just-in-time one that GitHub gave. */
bool listener_start(struct listener *listener, struct slot *slot, struct arena *arena,
                    const char *configuration, struct error *error);

/* Releases one that has ended. It is an error if it did so unasked, without running a job. */
bool listener_finish(struct listener *listener, struct error *error);
