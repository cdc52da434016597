#include "runners/engine/suite.h"

#include <math.h>

#include "base/clock.h"
#include "base/glob.h"
#include "base/os.h"
#include "base/text.h"
#include "matrix/project/override.h"
#include "runners/engine/memory.h"
#include "runners/engine/selection.h"
#include "runners/output/secrets.h"

/* With `workers: auto`, the least work that pays for a worker's opening its device. */
#define SECONDS_PER_WORKER 1.0

static const char *id_of(struct arena *arena, const struct suite_run *suite, const char *name)
{
    return name ? arena_format(arena, "%s::%s", suite->suite->name, name) : suite->suite->name;
}

static void set_settings(struct job *job, const struct settings *inherited)
{
    SCOPED_ARENA(scratch);
    job->settings = cell_test_settings(job->suite->arena, job->suite->record->run->cell, inherited,
                                       id_of(&scratch, job->suite, job->name));
    job->test->quarantined = job->settings->quarantine;
}

static struct job *add(struct suite_run *suite, const char *name)
{
    struct arena *arena = suite->arena;
    const char *id = id_of(arena, suite, name);
    size_t prefix = strlen(id) - strlen(name ?: "");
    struct job *job = arena_new(arena, struct job);
    *job = (struct job){.name = name ? id + prefix : NULL,
                        .test = arena_new(arena, struct test),
                        .suite = suite,
                        .feeding = suite->record->kind->feeding,
                        .record = arena_new(arena, struct job_record)};
    const char *shown = name ? secrets_hide_text(arena, &suite->record->secrets, job->name) : NULL;
    job->test->id = shown == job->name ? id : id_of(arena, suite, shown);
    job->test->suite = suite->suite->name;
    set_settings(job, suite->settings);
    array_push(arena, &suite->jobs, job);
    return job;
}

bool suite_wants(const struct suite_run *suite, const char *name)
{
    SCOPED_ARENA(scratch);
    const struct run *run = suite->record->run;
    return !selection_is_narrow(run) || selection_wants(run, id_of(&scratch, suite, name)) ||
           (name && selection_wants(
                        run, id_of(&scratch, suite,
                                   secrets_hide_text(&scratch, &suite->record->secrets, name))));
}

struct job *suite_add(struct suite_run *suite, const char *name, void *detail)
{
    SCOPED_ARENA(scratch);
    suite->record->found++;
    selection_note_test(suite->record->run, id_of(&scratch, suite, name), name);
    struct job *job = suite_wants(suite, name) ? add(suite, name) : NULL;
    if (job)
        job->detail = detail;
    return job;
}

struct job *suite_add_unlisted(struct suite_run *suite, const char *name)
{
    struct job *job = add(suite, name);
    suite->record->found++;
    selection_note_test(suite->record->run, job->test->id, name);
    job->record->unlisted = true;
    return job;
}

/* A setting from a command-line option has no line number. */
bool suite_overrides(const struct suite_run *suite, enum setting_id id)
{
    struct position own = suite->suite->settings.given_at[id];
    struct position cells = suite->record->run->cell->settings.given_at[id];
    return own.file && (!own.line || own.line != cells.line || own.column != cells.column);
}

static const struct settings *with_layer(struct suite_run *suite, const struct settings *layer)
{
    struct settings *settings = arena_new(suite->arena, struct settings);
    *settings = *suite->settings;
    settings_apply(suite->arena, settings, layer);
    return settings;
}

void suite_set_defaults(struct suite_run *suite, const struct settings *layer)
{
    struct settings weaker = *layer;
    for (int id = 0; id < SETTING_COUNT; id++)
        if (suite_overrides(suite, (enum setting_id)id))
            weaker.given_at[id].file = NULL;
    suite->settings = with_layer(suite, &weaker);
}

void suite_declare(struct job *job, const struct settings *layer)
{
    set_settings(job, with_layer(job->suite, layer));
}

struct strings suite_files(struct suite_run *suite)
{
    struct strings files = {0};
    array_each (pattern, &suite->suite->subjects) {
        struct strings earlier = files;
        struct strings paths = {0};
        glob_paths(suite->arena, suite->suite->folder, *pattern, false, &paths);
        array_each (path, &paths) {
            bool seen = false;
            array_each (other, &earlier)
                seen = seen || text_equal(*other, *path);
            if (!seen)
                array_push(suite->arena, &files, *path);
        }
    }
    return files;
}

int suite_worker_limit(const struct suite_run *suite)
{
    static int processors;
    const struct suite_record *record = suite->record;
    int asked = suite->settings->workers;
    if (suite->in_sequence || (!asked && !record->kind->parallel))
        return 1;
    if (asked > 0)
        return asked;
    processors = processors ?: os_processor_count();
    /* Without an estimate, as during the listing, the processors are the only limit. */
    if (record->kind->feeding == FEED_ONE || record->estimate == 0)
        return processors;
    return (int)fmin(ceil(record->estimate / SECONDS_PER_WORKER), processors);
}

static void skip_known_bad(struct suite_run *suite)
{
    array_each (job, &suite->jobs) {
        const struct override *override =
            override_skipping(suite->record->run->cell, (*job)->test->id);
        if (override)
            suite_settle(*job,
                         (struct attempt){OUTCOME_SKIPPED,
                                          .message = override->reason ?: "an override skips it"});
    }
}

static void list_cases(struct suite_run *suite)
{
    struct suite_record *record = suite->record;
    const struct strings *subjects = &suite->suite->subjects;
    struct error error;
    record->listing = true;
    if (!record->kind->list(suite, &error) && !record->run->loop->stop_requests) {
        error_wrap(&error, "suite '%s'", suite->suite->name);
        suite_fail(suite, &error);
    } else if (!record->found && !record->has_problem && !suite_is_over(suite)) {
        run_problem(record->run, BLAME_CODE, NULL, "suite '%s' has no tests: none found in %s",
                    suite->suite->name,
                    subjects->count ? text_join(suite->arena, subjects, " ") : ".");
    }
    skip_known_bad(suite);
    record->listing = false;
}

static void emit_listing(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct run *run = suite->record->run;
    struct event event = {EVENT_SUITE_LISTED, .name = suite->suite->name,
                          .count = suite->record->other_shards};
    array_each (job, &suite->jobs) {
        array_push(&scratch, &event.listed, (*job)->test);
        array_push(run->arena, &run->jobs, *job);
    }
    run_emit(run, &event);
    array_each (job, &suite->jobs)
        if ((*job)->record->early_result)
            suite_settle(*job, *(*job)->record->early_result);
}

void suite_list(struct run *run, const struct suite *given, const struct suite_kind *kind,
                struct suite_run *suite)
{
    struct arena *arena = run->arena;
    *suite = (struct suite_run){
        .arena = arena,
        .suite = given,
        .settings = &given->settings,
        .only_listing = run->options->list,
        .sharded = run->cell->shard,
        .seed = run->result->seed,
        .keeps_going = run->options->keep_going,
        .in_sequence = run->options->sequence,
        .repeat = run->options->repeat,
        .most_failures = run->options->fail_fast,
        .min_requests = 1,
        .record = arena_new(arena, struct suite_record),
    };
    *suite->record = (struct suite_record){run, kind};
    /* A single test is known without asking, so even a run that is over can name it as not run. */
    if (!selection_may_want(run, id_of(arena, suite, kind->one_test ? NULL : "")) ||
        (run_is_over(run) && !kind->one_test))
        return;
    suite->environment = environment_copy(arena, &run->environment);
    suite_set_variables(arena, &suite->environment, given->settings.env, run->cell->settings.env);
    environment_set(arena, &suite->environment, "PWD", given->folder);
    suite->record->secrets = secrets_find(arena, &suite->environment, &run->cell->secrets);
    run_find_secrets(run, &suite->environment);
    suite->record->started = clock_now();
    run_emit(run, &(struct event){EVENT_SUITE_STARTED, .name = given->name});

    memory_prepare(suite);
    list_cases(suite);
    memory_prepare(suite); /* an override may have asked for guards */
    suite->repeat = run->options->repeat ?: suite->repeat;
    suite->most_failures = run->options->fail_fast ? 1 : suite->most_failures;
    selection_keep_shard(suite);
    emit_listing(suite);
}

void suite_finish(struct suite_run *suite)
{
    struct suite_record *record = suite->record;
    record->finished = true;
    if (record->started == 0)
        return;
    if (record->kind->finish)
        record->kind->finish(suite);
    memory_finish(suite);
    if (record->replaced)
        suite_note(
            suite,
            "suite '%s' went on in a new process after %zu that crashed, timed out or faulted",
            suite->suite->name, record->replaced);
    run_emit(record->run, &(struct event){EVENT_SUITE_ENDED, .name = suite->suite->name});
}

void suite_set_variables(struct arena *arena, struct environment *environment,
                         const struct value *variables, const struct value *inherited)
{
    if (!variables || variables == inherited)
        return;
    array_each (variable, &variables->members) {
        const char *before = value_get_text(inherited, variable->key, NULL);
        if (!before || !text_equal(before, variable->value->text))
            environment_set(arena, environment, variable->key, variable->value->text);
    }
}
