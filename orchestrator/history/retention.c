#include "orchestrator/history/retention.h"

#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "orchestrator/history/masking.h"

/* Unlike their statuses, the times of tests are new every night, and would outgrow all else. */
enum { DAYS_OF_TIMES = 100 };

static const struct cells *cells_of(const struct keeping *keeping)
{
    static const struct cells none;
    return keeping->project ? &keeping->project->cells : &none;
}

static bool has_option(const struct keeping *keeping)
{
    return settings_given(keeping->options, SETTING_KEEP_LOGS);
}

/* It also holds for cells that the project no longer has. */
static int longest(const struct keeping *keeping)
{
    int days = cells_of(keeping)->count ? 0 : settings_defaults.keep_logs;
    array_each (cell, cells_of(keeping))
        days = MAX(days, cell->settings.keep_logs);
    return has_option(keeping) ? keeping->options->keep_logs : days;
}

static void save_settings(struct database *history, const struct project *project)
{
    SCOPED_ARENA(scratch);
    struct strings secrets = mask_find_secrets(&scratch, project);
    struct name_masker masker = {&scratch, &secrets};
    database_run(history, "DELETE FROM keep_logs");
    array_each (cell, &project->cells) {
        const char *name = mask_name(&masker, cell->name);
        database_run(history,
                     "INSERT INTO keep_logs VALUES (?1, ?2)"
                     " ON CONFLICT DO UPDATE SET days = max(days, ?2)",
                     SQL_TEXT(name), SQL_NUMBER(cell->settings.keep_logs));
    }
}

void keeping_prune_history(struct database *history, const struct keeping *keeping)
{
    int64_t newest = database_run(history, "SELECT max(started) FROM runs WHERE started <= ?",
                                  SQL_NUMBER(time(NULL) + 1));
    database_run(history,
                 "DELETE FROM times WHERE result IN (SELECT results.id FROM runs"
                 " JOIN results ON run = runs.id WHERE runs.started < ?)",
                 SQL_NUMBER(newest - (int64_t)DAYS_OF_TIMES * SECONDS_PER_DAY));
    if (keeping->unreadable && !has_option(keeping))
        return;
    if (cells_of(keeping)->count && !has_option(keeping))
        save_settings(history, keeping->project);
    int64_t days = longest(keeping);
    if (!has_option(keeping)) {
        days =
            database_run(history, "SELECT coalesce(max(days), ?) FROM keep_logs", SQL_NUMBER(days));
        database_run(history,
                     "DELETE FROM logs WHERE id IN (SELECT log FROM keep_logs"
                     "  JOIN results USING (cell) JOIN attempts ON result = results.id"
                     "  JOIN logs ON logs.id = log WHERE days < ?1 AND written < ?2 - days * ?3)",
                     SQL_NUMBER(days), SQL_NUMBER(newest), SQL_NUMBER(SECONDS_PER_DAY));
    }
    database_run(history, "DELETE FROM logs WHERE written < ?",
                 SQL_NUMBER(newest - days * SECONDS_PER_DAY));
}

/* Anything else in the folder is the user's, and keeps the folder in being. */
static void remove_run(const char *folder)
{
    static const char *const written[] = {"artifacts", "junit.xml", "report.html", "report.json",
                                          "report.md"};
    SCOPED_ARENA(scratch);
    for (size_t i = 0; i < COUNT_OF(written); i++)
        file_remove_tree(path_join(&scratch, folder, written[i]));
    for (int part = 2; unlink(arena_format(&scratch, "%s/report-%d.md", folder, part)) == 0;)
        part++;
    rmdir(folder);
}

void keeping_prune_runs(const char *project_folder, const struct keeping *keeping)
{
    SCOPED_ARENA(scratch);
    if (keeping->unreadable && !has_option(keeping))
        return;
    /* A run that another gridci is still following is less than a day old. */
    time_t oldest = time(NULL) - (time_t)MAX(longest(keeping), 1) * SECONDS_PER_DAY;
    const char *runs = path_join(&scratch, project_folder, ".gridci/runs");
    struct strings names = {0};
    glob_paths(&scratch, runs, "[0-9]*", false, &names);
    array_each (name, &names) {
        const char *folder = path_join(&scratch, runs, *name);
        struct stat status;
        if (!(*name)[strspn(*name, "0123456789")] && lstat(folder, &status) == 0 &&
            S_ISDIR(status.st_mode) && status.st_mtime < oldest)
            remove_run(folder);
    }
}
