/* What the parts of `gridci init --from` share. */
#pragma once

#include "matrix/workflow/workflow.h"
#include "orchestrator/init/from.h"

struct importer {
    struct arena *arena;
    const struct from_request *request;
    const struct workflow *workflow;
    const struct workflow_job *job;
    const struct workflow_job *matrix_job; /* the job that only read the matrix file, or NULL */
    size_t first_test;                     /* among the job's steps */
    const char *path_to_root; /* from the project file's folder to the root, as "../.." or "." */
    const struct value *step_env; /* while the keys of a step that becomes a suite are carried */

    struct value *cells, *settings; /* keys of the project file */
    struct value *placeholders;
    struct from_outcome *outcome;
};

/* Lists something as not carried over, once. */
void importer_omit(struct importer *importer, struct position at, const char *format, ...)
    PRINTF_LIKE(3);

/* Lists each key of `map` that is not among the space-separated `known`. */
void importer_omit_others(struct importer *importer, const struct value *map, const char *known,
                          const char *owner);

/* Such as "step 'Build'". */
const char *importer_name_step(const struct importer *importer, const struct value *step);

/* The step's `shell` or `working-directory`, or else the job's or workflow's default; or NULL. */
const struct value *importer_step_setting(const struct importer *importer, const struct value *step,
                                          const char *key);

/* Each file has its own contexts, so expressions are rewritten for the one that they go to. */
enum destination { TO_PROJECT, TO_PREPARE };

/*
 * A copy of `value`, which is called `key` in `owner`. NULL if `value` is, or if it uses a context
 * that the destination lacks: then it is listed.
 */
const struct value *carry_value(struct importer *importer, enum destination destination,
                                const char *owner, const char *key, const struct value *value);

/* Like carry_value, but a map loses only the members that cannot be carried. */
const struct value *carry_members(struct importer *importer, enum destination destination,
                                  const char *owner, const char *key, const struct value *map);

/* The job's matrix, names, runners and containers, and a guess at its devices. */
bool carry_cells(struct importer *importer, struct error *error);

/* The steps before the first test. `env` is the workflow's and the job's. */
void carry_prepare(struct importer *importer, const struct value *env);

/* The steps from the first test on. */
void carry_suites(struct importer *importer, const struct value *env);
