#include "orchestrator/dispatch/spec.h"

#include <ctype.h>

#include "base/data/json.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/inputs.h"
#include "matrix/workflow/trigger.h"
#include "orchestrator/dispatch/source.h"
#include "orchestrator/github/contract.h"

#define CELLS_JOB "cells"

/* What workflows that expect to be dispatched by a program call an input that names the run. */
static const char *const nonce_inputs[] = {
    CONTRACT_INPUT_NONCE, "distinct_id", "correlation_id", "dispatch_id", "uuid", NULL,
};

static bool shows_input(struct arena *arena, const char *run_name, const char *input)
{
    const char *wanted = arena_format(arena, "inputs.%s", input);
    for (const char *at = run_name; (at = strcasestr(at, wanted));) {
        at += strlen(wanted);
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '-')
            return true;
    }
    return false;
}

static const char *find_nonce_input(struct arena *arena, const struct workflow *workflow,
                                    const struct value *given)
{
    const struct value *declared = workflow_declared(workflow, EVENT_DISPATCH, "inputs");
    const char *run_name = value_get_text(workflow->root, "run-name", "");
    for (const char *const *name = nonce_inputs; *name; name++) {
        const struct member *input = value_member(declared, *name);
        if (input && !value_get(given, *name) && shows_input(arena, run_name, *name) &&
            text_equal(value_get_text(input->value, "type", "string"), "string"))
            return input->key;
    }
    return NULL;
}

const char *spec_cells_input(struct arena *arena, const struct strings *cells)
{
    return json_text(arena, value_from_strings(arena, cells));
}

const char *spec_other_commit(const struct value *inputs)
{
    return value_get_text(inputs, CONTRACT_INPUT_COMMIT, "");
}

static bool add_choice(struct arena *arena, const struct workflow *workflow, struct value *inputs,
                       const char *option, const char *input, const char *text, struct error *error)
{
    if (!value_get(workflow_declared(workflow, EVENT_DISPATCH, "inputs"), input))
        return error_set(error, STATUS_USAGE,
                         "%s needs a workflow with the input '%s', as 'gridci init' and its "
                         "--update write; %s has none",
                         option, input, workflow->root->at.file);
    if (value_get(inputs, input))
        return error_set(error, STATUS_USAGE, "%s and -f %s=... set the same input", option, input);
    value_put_text(arena, inputs, input, text);
    return true;
}

/* A run of some cells would give a job that needs them all only a part of what it is to test. */
static bool has_job_after_cells(const struct workflow *workflow)
{
    array_each (job, &workflow->jobs)
        array_each (need, &job->needs)
            if (!text_equal(job->id, CONTRACT_JOB_VERDICT) &&
                text_equal(workflow->jobs.items[*need].id, CELLS_JOB))
                return true;
    return false;
}

static bool choose_inputs(struct arena *arena, const struct spec_request *request,
                          const struct workflow *workflow, struct value *inputs,
                          struct dispatch_spec *spec, struct error *error)
{
    if ((request->cells.count &&
         !add_choice(arena, workflow, inputs, "choosing cells", CONTRACT_INPUT_CELLS,
                     spec_cells_input(arena, &request->cells), error)) ||
        (request->tests.count &&
         !add_choice(arena, workflow, inputs, "--tests", CONTRACT_INPUT_TESTS,
                     text_join(arena, &request->tests, "\n"), error)) ||
        (request->options && *request->options &&
         !add_choice(arena, workflow, inputs, "an option of gridci test", CONTRACT_INPUT_OPTIONS,
                     request->options, error)))
        return false;

    const struct value *declared = workflow_declared(workflow, EVENT_DISPATCH, "inputs");
    spec->inputs = inputs;
    spec->nonce_input = find_nonce_input(arena, workflow, inputs);
    spec->takes_cells = spec->nonce_input && value_get(declared, CONTRACT_INPUT_CELLS) &&
                        value_get(declared, CONTRACT_INPUT_COMMIT);
    if (spec->nonce_input)
        value_put_text(arena, inputs, spec->nonce_input, "");
    return trigger_check_dispatch(arena, workflow, inputs, error);
}

bool spec_prepare(struct github *github, struct arena *arena, const struct spec_request *request,
                  struct terminal *terminal, struct dispatch_spec *spec, struct error *error)
{
    struct value *inputs = inputs_parse(arena, &request->fields, error);
    if (!inputs)
        return false;
    struct source source = {
        .folder = request->folder,
        .name = path_name(request->workflow ?: CONTRACT_WORKFLOW),
        .ref = request->ref,
        .tests_another = *spec_other_commit(inputs),
    };
    if (!source_read(github, arena, &source, terminal, error))
        return false;
    const struct value *cells = value_get(value_get(source.workflow->root, "jobs"), CELLS_JOB);
    if (request->changes_shards &&
        value_get(value_get(value_get(cells, "strategy"), "matrix"), "include"))
        return error_set(error, STATUS_USAGE,
                         "--shards cannot change the cells of a --static workflow");
    *spec = (struct dispatch_spec){source.name, source.ref, source.commit};
    if (!choose_inputs(arena, request, source.workflow, inputs, spec, error))
        return false;
    /* Gitea has no reruns to fall back on. */
    spec->takes_cells &= github_is_gitea(&github->site) || !has_job_after_cells(source.workflow);
    return true;
}
