#include "runners/suite.h"

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/event.h"

extern const struct suite_kind run_kind, programs_kind, kernels_kind;

static const struct suite_kind *const kinds[] = {&run_kind, &programs_kind, &kernels_kind};

const struct suite_kind *suite_kind_of(const struct suite *suite)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(kinds[i]->name, suite->kind))
            return kinds[i];
    return NULL;
}

struct strings suite_kind_names(struct arena *arena)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        array_push(arena, &names, kinds[i]->name);
    return names;
}

static const char *id_of(const struct suite_run *suite_run, const char *name)
{
    const char *suite = suite_run->suite->name;
    return name ? arena_format(suite_run->run->arena, "%s::%s", suite, name) : suite;
}

static struct job *add(struct suite_run *suite_run, const char *id)
{
    struct run *run = suite_run->run;
    const struct suite *suite = suite_run->suite;
    struct test *test = arena_new(run->arena, struct test);
    *test = (struct test){
        .id = id,
        .name = id == suite->name ? id : id + strlen(suite->name) + strlen("::"),
        .suite = suite,
        .settings = cell_test_settings(run->arena, run->cell, &suite->settings, id),
    };
    struct job *job = arena_new(run->arena, struct job);
    *job = (struct job){.test = test, .suite = suite_run};
    array_push(run->arena, &run->result->tests, test);
    array_push(run->arena, &suite_run->jobs, job);
    return job;
}

struct job *suite_add(struct suite_run *suite_run, const char *name, void *detail)
{
    const struct strings *patterns = &suite_run->run->options->tests;
    const char *id = id_of(suite_run, name);
    suite_run->found++;
    if (patterns->count && !glob_match_any(patterns, id))
        return NULL;
    struct job *job = add(suite_run, id);
    job->detail = detail;
    return job;
}

struct job *suite_add_unlisted(struct suite_run *suite_run, const char *name)
{
    suite_run->found++;
    return add(suite_run, id_of(suite_run, name));
}

struct strings suite_files(struct suite_run *suite_run)
{
    struct arena *arena = suite_run->run->arena;
    const struct suite *suite = suite_run->suite;
    struct strings files = {0};
    array_each (pattern, &suite->subjects) {
        struct strings earlier = files;
        struct strings paths = {0};
        glob_paths(arena, suite->folder, *pattern, false, &paths);
        array_each (path, &paths) {
            bool seen = false;
            array_each (other, &earlier)
                seen = seen || text_equal(*other, *path);
            if (!seen)
                array_push(arena, &files, *path);
        }
    }
    return files;
}

/* Whether a pattern of --tests could match an id of this suite, judging by its fixed start. */
static bool may_be_selected(const struct suite_run *suite_run)
{
    const struct strings *patterns = &suite_run->run->options->tests;
    const char *prefix = id_of(suite_run, suite_run->kind->one_test ? NULL : "");
    array_each (pattern, patterns) {
        size_t fixed = strcspn(*pattern, "*?");
        if (strncmp(*pattern, prefix, fixed < strlen(prefix) ? fixed : strlen(prefix)) == 0)
            return true;
    }
    return !patterns->count;
}

void suite_list(struct run *run, const struct suite *suite, struct suite_run *suite_run)
{
    *suite_run = (struct suite_run){.run = run, .suite = suite, .kind = suite_kind_of(suite)};
    /* A single test is known without asking, so even a run that is over can name it as not run. */
    if (!may_be_selected(suite_run) || (run_is_over(run) && !suite_run->kind->one_test))
        return;
    suite_run->environment = environment_copy(run->arena, &run->environment);
    suite_set_variables(run->arena, &suite_run->environment, suite->settings.env,
                        run->cell->settings.env);
    environment_set(run->arena, &suite_run->environment, "PWD", suite->folder);
    suite_run->started = true;
    event_emit(run, &(struct event){EVENT_SUITE_STARTED, .suite = suite});

    struct error error;
    if (!suite_run->kind->list(suite_run, &error)) {
        error_wrap(&error, "suite '%s'", suite->name);
        run_fail(run, &error);
    } else if (!suite_run->found && !run_is_over(run)) {
        run_problem(run, BLAME_CODE, NULL, "suite '%s' has no tests: none found in %s", suite->name,
                    text_join(run->arena, &suite->subjects, ", "));
    }
    SCOPED_ARENA(scratch);
    struct tests listed = {0};
    array_each (job, &suite_run->jobs)
        array_push(&scratch, &listed, (*job)->test);
    event_emit(run, &(struct event){EVENT_SUITE_LISTED, .suite = suite, &listed});
}

void suite_finish(struct suite_run *suite_run)
{
    if (suite_run->started)
        event_emit(suite_run->run, &(struct event){EVENT_SUITE_ENDED, .suite = suite_run->suite});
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
