/* gridci health */
#include <fcntl.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/core/command.h"
#include "matrix/choice/choose.h"
#include "runners/cell/project_checks.h"
#include "runners/output/run.h"

/* Resets to its default each setting of `cell` that `other` does not share. */
static void keep_shared_settings(struct arena *arena, struct cell *cell, const struct cell *other)
{
    const struct value *own = settings_to_value(arena, &cell->settings);
    const struct value *others = settings_to_value(arena, &other->settings);
    for (const struct setting *setting = settings_table; setting < settings_table + SETTING_COUNT;
         setting++)
        if (!text_equal(json_text(arena, value_get(own, setting->name)),
                        json_text(arena, value_get(others, setting->name))))
            memcpy((char *)&cell->settings + setting->offset,
                   (const char *)&settings_defaults + setting->offset, setting->size);
}

static bool is_same_step(const struct step *step, const struct step *other)
{
    return text_equal(step->script ? step->script : "", other->script ? other->script : "");
}

static void keep_shared_checks(struct arena *arena, struct cell *cell, const struct cell *other)
{
    struct steps shared = {0};
    array_each (step, &cell->checks) {
        bool is_shared = false;
        array_each (duplicate, &other->checks)
            is_shared = is_shared || is_same_step(step, duplicate);
        if (is_shared && is_same_step(&cell->activate, &other->activate))
            array_push(arena, &shared, *step);
    }
    cell->checks = shared;
}

/*
 * Without --cell, uses the settings that all cells share, or the defaults if there is no project.
 */
static bool find_cell(struct invocation *invocation, struct project *project, struct cell *cell,
                      struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    *cell = cell_without_project(arena, &options->settings);
    if (options->cell) {
        const struct cell *chosen = command_load_cell(invocation, project, error);
        if (chosen)
            *cell = *chosen;
        return chosen != NULL;
    }
    if (!options->config && !options->only.count && !project_find(arena))
        return true;
    if (!command_load_project(invocation, project, error) ||
        !choose_only(arena, project, &options->only, error))
        return false;
    struct cells cells = choose_remaining(arena, project);
    array_each (other, &cells) {
        if (other == cells.items)
            *cell = *other;
        keep_shared_settings(arena, cell, other);
        keep_shared_checks(arena, cell, other);
    }
    return true;
}

static bool apply_level(struct invocation *invocation, struct error *error)
{
    struct options *options = &invocation->options;
    struct value *level = value_string(invocation->arena, options->level);
    level->at.file = "--level";
    return settings_set(invocation->arena, &options->settings,
                        &settings_table[SETTING_HEALTH_LEVEL], level, error);
}

/* --timeout is each probe's deadline here, where in the cell's settings it is a test's. */
static struct health check(struct invocation *invocation, struct loop *loop,
                           const struct cell *cell)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct environment environment = run_environment(arena, cell);
    struct health_request request = health_request_for(&cell->settings, &environment);
    request.only_count = request.only_count && options->cell;
    if (settings_given(&options->settings, SETTING_TIMEOUT))
        request.timeout = options->settings.timeout;

    struct health health = health_check(arena, loop, &request);
    if (options->cell) {
        health_exclude_failed(arena, &health, cell, &environment);
        project_checks_defer(arena, cell, &health);
    } else {
        project_checks_run(arena, loop, cell, &health);
    }
    return health;
}

/* A run that is given a failed check runs no test, and only writes the result. */
static bool write_result(struct invocation *invocation, struct supervisor *supervisor,
                         const struct project *project, const struct cell *cell,
                         const struct health *health, struct error *error)
{
    const char *out = invocation->options.out;
    struct run_options options = {
        .out = out ? out : command_results_folder(invocation, project, cell, NULL, error),
        .health = health,
        .terminal = &invocation->terminal,
        .verbose = true,
        .repeat_before = command_to_repeat(invocation, project, cell),
        .repeat_after = "",
    };
    struct cell_result result;
    return options.out && run_cell(invocation->arena, supervisor, cell, &options, &result, error);
}

static bool write_findings(struct arena *arena, const char *out, const struct value *findings,
                           struct error *error)
{
    SCOPED_BUFFER(text);
    json_add(&text, findings, JSON_INDENTED);
    buffer_add_byte(&text, '\n');
    return file_make_folders(out, error) &&
           file_write(path_join(arena, out, "health.json"), text.bytes, text.length, error);
}

/* A workflow's next steps check that commit out, since the cell has no credentials to fetch it. */
static bool name_against(const struct cell *cell, struct error *error)
{
    const char *against = cell->settings.against;
    const char *path = getenv("GITHUB_OUTPUT");
    if (!against || !path || !environment_is_github_actions())
        return true;
    if (text_starts_with(against, "origin/"))
        against += strlen("origin/");
    SCOPED_DESCRIPTOR(file) = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return dprintf(file, "against=%.*s\n", (int)strcspn(against, "\r\n"), against) > 0 ||
           error_system(error, "cannot write to %s", path);
}

static bool run(struct invocation *invocation, struct error *error)
{
    struct arena *arena = invocation->arena;
    const struct options *options = &invocation->options;
    struct project project;
    struct cell cell;
    if (!apply_level(invocation, error) || !find_cell(invocation, &project, &cell, error) ||
        !name_against(&cell, error))
        return false;

    /* A guardian needs a temporary folder. With a full disk, go on without one and report that. */
    struct supervisor supervisor = {0};
    struct error unguarded;
    bool guarded = guardian_start(arena, &supervisor, &unguarded);
    if (!guarded && !loop_open(&supervisor.loop, error))
        return false;

    struct health health = check(invocation, &supervisor.loop, &cell);
    if (!guarded)
        checks_add(arena, &health.checks, cell.settings.health_checks,
                   (struct check){"disk", -1, CHECK_FAIL, unguarded.message,
                                  "make room there, or set TMPDIR to another folder"});
    if (supervisor.loop.stop_signal) {
        invocation->status = STATUS_SIGNAL + supervisor.loop.stop_signal;
        return true;
    }
    bool fails = health_failure(&health) && !options->report_only;
    invocation->status = fails ? STATUS_MACHINE : STATUS_PASSED;
    if (!fails || !options->cell)
        health_print(&health, &invocation->terminal, true);
    else if (!write_result(invocation, &supervisor, &project, &cell, &health, error))
        return false;

    const struct value *findings = health_to_value(arena, &health);
    return (!options->out || write_findings(arena, options->out, findings, error)) &&
           (!options->json || command_print_json(findings, error));
}

const struct cli_command health_command = {
    .name = "health",
    .bit = FOR_HEALTH,
    .operands = "",
    .summary = "Checks this machine and its devices",
    .examples = "health\n"
                "health --device cuda --devices 4 --model H100\n"
                "health --level deep --report-only\n"
                "health --cell cuda-f16 --out results",
    .run = run,
};
