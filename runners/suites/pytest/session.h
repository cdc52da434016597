/*
 * A pytest suite in progress. Its processes all run the user's own command, with the plugin in
 * gridci_pytest/ loaded, and have one of these roles:
 *
 *   first       reads the options, and then becomes a session or the controller
 *   session     an ordinary pytest session, which runs the tests that it is sent
 *   controller  runs no test: as xdist's does, it configures workers and writes pytest's reports
 *   worker      looks like an xdist worker to plugins and to the project
 *   reporter    writes those reports when no single session has seen every test's result
 *
 * The first session or worker that has collected lists the suite.
 */
#pragma once

#include "runners/engine/kind.h"

enum role { ROLE_FIRST, ROLE_SESSION, ROLE_CONTROLLER, ROLE_WORKER, ROLE_REPORTER };

/* A file whose import killed or hung a process, and which later ones leave alone. */
struct fatal_file {
    const char *name;
    struct attempt attempt;
};

/* Where pytest's reports of one attempt are kept. */
struct record {
    int serial;    /* of the process that made it */
    double offset; /* negative if it made none */
};

/* A job's `detail`. */
struct pytest_case {
    double index; /* in pytest's order; negative for a file that gave no case */
    struct record latest, deciding;
    bool reported; /* to the controller */
};

/* A worker's `state`. */
struct pytest_process {
    struct worker *worker; /* NULL once it has exited */
    enum role role;
    int serial;
    size_t fatal_files_known;
    const char *importing; /* the file that it is importing, or NULL */
    bool collected, lists;
    bool broken; /* the project's code is why it could not collect, whatever its status says */

    struct jobs sent;
    size_t stacks_kept;  /* bytes of its stack dumps that are in a log already */
    double crash_reruns; /* that pytest-rerunfailures allows its current test */
    bool is_last;        /* it runs the last of the suite's tests */
    bool finished;       /* its pytest session has ended */
    bool failed;         /* because of its tests, and nothing else */
    bool stopped;        /* by a plugin, before it had run them all */
};

struct saved_file {
    const char *path;
    struct buffer contents;
};

struct pytest_session {
    struct suite_run *suite;
    const char *folder; /* holds the plugin, and what the processes leave for each other */
    struct strings command;
    const char *hash_seed; /* one for all, or `test[0]` over a set would differ between them */
    const char *run_id;
    const struct value *seeds;
    struct ARRAY_OF(struct pytest_process *) processes; /* by serial */
    enum role next_role;

    int workers; /* 0 unless it runs in parallel */
    struct pytest_process *controller;
    bool listed, given_up;
    double digest; /* of the list */
    struct ARRAY_OF(struct fatal_file) fatal_files;
    struct error settings_error; /* of a setting, if it has a message */

    bool reports_are_stale; /* a test has ended since a session last wrote them whole */
    struct ARRAY_OF(struct saved_file) reports;
    const char *summary; /* what pytest has to add, or NULL */
};

/* The origin of settings that pytest's options give. */
extern const char pytest_options[];

/* command.c */

bool pytest_from_command(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite);
struct strings pytest_command_of(struct arena *arena, const struct suite *suite);

/* plugin.c */

/* Writes the plugin into the session's folder, and keeps its command from hiding it. */
bool pytest_plugin_install(struct pytest_session *session, struct error *error);

/* Has pytest load it. The plugin takes itself out of these variables again. */
void pytest_plugin_offer(const struct pytest_session *session, struct arena *arena,
                         struct environment *environment);

/* listing.c */

bool pytest_list(struct suite_run *suite, struct error *error);

/* Handles a process's messages until it has collected. */
void pytest_on_listing_message(struct pytest_process *process, const char *type,
                               const struct value *message);

/* Judges a process that exited before then. */
void pytest_judge_listing(struct pytest_process *process, const struct process_end *end,
                          struct attempt *attempt);

/* Takes a test's place from a message that has one. */
void pytest_place_test(struct job *job, const struct value *message);

/* reports.c */

/* Tells a process how a test went in another, unless it did not run. */
void pytest_send_result(struct worker *worker, const struct job *job);

void pytest_recorded(struct job *job);

/* Records and saves the reports that a session wrote, which a recheck would overwrite. */
void pytest_note_reports(struct pytest_session *session, const struct value *message);
void pytest_save_reports(struct pytest_session *session);

void pytest_finish(struct suite_run *suite);

/* output.c */

/* Adds a process's stack dumps to its log and, with `all`, the output that pytest captured. */
void pytest_keep_output(struct worker *worker, bool all);
