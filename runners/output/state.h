/* A run in progress, as the files of runners/ share it. Others include run.h. */
#pragma once

#include "results/event.h"
#include "results/files.h"
#include "runners/output/run.h"

struct run {
    struct arena *arena;
    struct loop *loop;
    const struct cell *cell;
    const struct run_options *options;
    const char *scratch;                           /* removed when the run ends */
    struct ARRAY_OF(unsigned long) unused_folders; /* untouched ones, by number */
    struct environment environment;                /* as set-up and `activate` have left it */
    struct strings secrets; /* from every environment that run_find_secrets has seen */
    struct cell_result *result;
    double started;
    bool halted; /* nothing more is started: the machine failed, or a step did */

    bool failing_fast;     /* likewise, because of --fail-fast, unless the failure is excused */
    struct health *health; /* or NULL; later probes add their findings to it */
    struct environment health_environment; /* under which its devices were numbered */
    device_set lost;                       /* devices that have failed since the health check */
    struct timer deadline;

    struct ARRAY_OF(struct job *) jobs; /* one for each of the result's tests */
    struct suggestion {
        double saved_seconds;
        const char *suite, *advice;
    } suggestion;
    bool uses_seed; /* so the commands that repeat a test must give it */

    struct schedule *schedule;
    struct selection *selection;
    struct blame_state *blame; /* NULL if no device is watched */
    struct results_folder *folder;
    struct console *console;
};

/* Whether to start nothing more: the run was halted, is out of time, or has had a signal. */
static inline bool run_is_over(const struct run *run)
{
    return run->halted || run->failing_fast || run->loop->stop_requests;
}

/* Applies the event to the result, writes it to the journal, and then shows it. */
void run_emit(struct run *run, struct event *event);

/* Adds the environment's secrets to the run's. */
void run_find_secrets(struct run *run, const struct environment *environment);

/* Returns the text itself if it holds none of the run's secrets. */
const char *run_hide_secrets(const struct run *run, const char *text);

/* Records a problem. One of the machine's also halts the run. */
void run_problem(struct run *run, enum blame blame, const char *log, const char *format, ...)
    PRINTF_LIKE(4);
void run_add_problem(struct run *run, struct problem problem);

/* The same for an error, which says whose fault it is. */
void run_fail(struct run *run, const struct error *error);

/* Tells the user something that changes no verdict. */
void run_note(struct run *run, const char *format, ...) PRINTF_LIKE(2);

/* The command that repeats what `option`, such as --tests, selects. */
const char *run_command_to_repeat(const struct run *run, struct arena *arena, const char *option,
                                  const char *value);

/* Records the version of a driver, toolkit or framework, unless it is NULL. */
void run_version(struct run *run, const char *name, const char *version);

/* Emits `health` again, after probes have added to it. */
void run_health_changed(struct run *run);

/* The cell's devices, listed now if the health check was off. NULL if that halted the run. */
const struct health *run_devices(struct run *run);

/* An empty folder under `scratch`, with a name that no other has had. */
const char *run_make_folder(struct run *run, struct arena *arena, struct error *error);
void run_remove_folder(struct run *run, const char *folder);
bool run_folder_is_untouched(const char *folder);
