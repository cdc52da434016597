/* The calls of kind.h that only pass a suite's request on to the run. */
#include "base/file.h"
#include "base/path.h"
#include "results/junit.h"
#include "runners/engine/attempt.h"
#include "runners/output/folder.h"

bool suite_is_over(const struct suite_run *suite)
{
    return run_is_over(suite->record->run);
}

void suite_stop(struct suite_run *suite)
{
    suite->record->run->failing_fast = true;
}

struct loop *suite_loop(struct suite_run *suite)
{
    return suite->record->run->loop;
}

const struct health *suite_devices(struct suite_run *suite)
{
    return run_devices(suite->record->run);
}

const char *suite_make_folder(struct suite_run *suite, struct arena *arena, struct error *error)
{
    return run_make_folder(suite->record->run, arena, error);
}

bool suite_folder_is_untouched(const char *folder)
{
    return run_folder_is_untouched(folder);
}

void suite_remove_folder(struct suite_run *suite, const char *folder)
{
    run_remove_folder(suite->record->run, folder);
}

const char *suite_private_path(struct suite_run *suite, const char *name, struct error *error)
{
    return folder_private(suite->arena, suite->record->run->cell->folder, name, error);
}

void suite_complete(struct suite_run *suite, struct attempt *attempt, const char *name,
                    struct capture *output)
{
    attempt_complete(suite->record->run, attempt, name, output, &suite->environment, false);
}

void suite_problem(struct suite_run *suite, const char *what, const struct attempt *attempt,
                   bool is_usage_error)
{
    suite->record->has_problem = true;
    const char *message = arena_format(suite->arena, "suite '%s': %s: %s", suite->suite->name, what,
                                       attempt_reason(attempt));
    run_add_problem(
        suite->record->run,
        (struct problem){attempt->outcome == OUTCOME_MACHINE ? BLAME_MACHINE : BLAME_CODE, message,
                         attempt->log, is_usage_error});
}

void suite_fail(struct suite_run *suite, const struct error *error)
{
    suite->record->has_problem = true;
    run_fail(suite->record->run, error);
}

void suite_note(struct suite_run *suite, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *note = arena_vformat(suite->arena, format, arguments);
    va_end(arguments);
    run_note(suite->record->run, "%s", note);
}

void suite_version(struct suite_run *suite, const char *name, const char *version)
{
    run_version(suite->record->run, name, version);
}

void suite_quote(struct suite_run *suite, const char *text)
{
    text = run_hide_secrets(suite->record->run, text);
    terminal_quote(suite->record->run->options->terminal, "    ", text, strlen(text));
}

void suite_suggest(struct suite_run *suite, double saved_seconds, const char *advice)
{
    struct suggestion *best = &suite->record->run->suggestion;
    if (saved_seconds > best->saved_seconds)
        *best = (struct suggestion){saved_seconds, suite->suite->name, advice};
}

int suite_use_seed(struct suite_run *suite)
{
    suite->record->run->uses_seed = true;
    return suite->seed;
}

void suite_write_junit(struct suite_run *suite, const char *path)
{
    if (!path || suite->only_listing)
        return;
    SCOPED_ARENA(scratch);
    struct cell_result part = *suite->record->run->result;
    part.tests = (struct tests){0};
    array_each (job, &suite->jobs)
        array_push(&scratch, &part.tests, (*job)->test);

    struct tempfile tempfile;
    struct error error;
    bool opened = file_make_folders(path_folder(&scratch, path), &error) &&
                  tempfile_open(&tempfile, path, &error);
    if (opened)
        junit_write_cell(&part, tempfile.stream);
    if (!opened || !tempfile_commit(&tempfile, &error))
        suite_fail(suite, &error);
}
