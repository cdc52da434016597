/*
 * The record of one dispatch, written before each thing that it sends, so that a gridci which is
 * killed can be resumed and sends nothing twice. It is locked for as long as its process lives.
 */
#pragma once

#include "orchestrator/dispatch/spec.h"
#include "orchestrator/dispatch/timeouts.h"

#define RECORD_NONCE_PREFIX "gridci-"

enum dispatch_state { DISPATCH_NEW, DISPATCH_IN_DOUBT, DISPATCH_ACCEPTED };

/* One request for a run: the first, or a later one for cells that machines broke. */
struct dispatch {
    const char *nonce;    /* for a later one, the first's and ".N" */
    struct strings cells; /* those of a later one */
    const char *commit;   /* likewise */
    enum dispatch_state state;
    int64_t newest_before; /* the id of the repository's newest run before it was sent */
    int64_t run;           /* 0 until it is known */

    /* Not recorded. A run that shows only after it was given up on, and sent again, has a
     * duplicate. */
    bool may_have_duplicates;
    struct lookup_timeout for_duplicates;
    bool guessed;    /* its run was only the one that fitted */
    double found_at; /* by github_now; a run that was made later is no duplicate */
};

struct dispatch_record {
    struct arena *arena;
    const char *folder; /* NULL if the record is not open */
    int lock;

    const char *site; /* the API and the repository */
    struct dispatch_spec spec;
    double started;
    bool left; /* its user chose not to wait, so the same command means a new run */
    struct ARRAY_OF(struct dispatch *) dispatches;
};

/*
 * Each takes a record under `root` that no live process holds, and returns whether there was one:
 * that of an unfinished dispatch of the same spec within the last day, or that of a given run.
 */
bool dispatch_record_resume_spec(struct dispatch_record *record, const char *root,
                                 const struct github_site *site, const struct dispatch_spec *spec);
bool dispatch_record_resume_run(struct dispatch_record *record, const char *root,
                                const struct github_site *site, int64_t run, const char *title);

/* Starts a new one, with its first dispatch. */
bool dispatch_record_create(struct dispatch_record *record, const char *root,
                            const struct github_site *site, const struct dispatch_spec *spec,
                            struct error *error);

struct dispatch *dispatch_record_add(struct dispatch_record *record, const struct strings *cells,
                                     const char *commit);
bool dispatch_record_save(const struct dispatch_record *record, struct error *error);

/* Both are harmless for a record that is not open. The second is for when nothing is left to do. */
void dispatch_record_close(struct dispatch_record *record);
void dispatch_record_discard(struct dispatch_record *record);

/* The nonce in a run's name, or "". */
const char *dispatch_nonce_in(struct arena *arena, const char *title);
