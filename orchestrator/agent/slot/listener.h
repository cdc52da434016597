/* GitHub's Runner.Listener, started for one job. Its output tells when the job starts. */
#pragma once

#include "orchestrator/agent/slot/slot.h"

struct listener {
    struct helper helper;
    bool has_job;           /* stays true after the job has ended */
    int failed_withdrawals; /* for the owner to count */

    struct slot *slot;
    double started;
    struct buffer line;
    char last_line[300];
};

/* `configuration` is the just-in-time one that GitHub gave. */
bool listener_start(struct listener *listener, struct slot *slot, struct arena *arena,
                    const char *configuration, struct error *error);

/* Releases a listener that has exited. It is an error if it exited by itself without a job. */
bool listener_finish(struct listener *listener, struct error *error);
