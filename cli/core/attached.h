/* Waiting for a process that has the terminal, and passing on the signals that are meant for it. */
#pragma once

#include "base/process/loop.h"

struct attached {
    struct exit_watch watch;
    bool has_keyboard; /* so the terminal sends it Ctrl-C itself */
    bool ended;
    int status;       /* as a shell gives it */
    bool interrupted; /* it died of SIGINT */
};

void attached_watch(struct loop *loop, struct attached *process, pid_t id, bool has_keyboard);

/* One step of the loop. */
void attached_step(struct loop *loop, const struct attached *process);

void attached_wait(struct loop *loop, const struct attached *process);
