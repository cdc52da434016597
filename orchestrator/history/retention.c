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

/* Unlike statuses, tests' times are new every night, and would soon fill the history. */
enum { DAYS_OF_TIMES = 100 };

static const struct cells *cells_of(const struct retention *retention)
{
    static const struct cells none;
    return retention->project ? &retention->project->cells : &none;
}

static bool has_option(const struct retention *retention)
{
    return settings_given(retention->options, SETTING_KEEP_LOGS);
}

/* The longest setting also applies to cells that the project no longer has. */
static int longest_keep_logs(const struct retention *retention)
{
    int days = cells_of(retention)->count ? 0 : settings_defaults.keep_logs;
    array_each (cell, cells_of(retention))
        days = MAX(days, cell->settings.keep_logs);
    return has_option(retention) ? retention->options->keep_logs : days;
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

void retention_prune_history(struct database *history, const struct retention *retention)
{
    int64_t newest = database_run(history, "SELECT max(started) FROM runs WHERE started <= ?",
                                  SQL_NUMBER(time(NULL) + 1));
    database_run(history,
                 "DELETE FROM times WHERE result IN (SELECT results.id FROM runs"
                 " JOIN results ON run = runs.id WHERE runs.started < ?)",
                 SQL_NUMBER(newest - (int64_t)DAYS_OF_TIMES * SECONDS_PER_DAY));
    if (retention->unreadable && !has_option(retention))
        return;
    if (cells_of(retention)->count && !has_option(retention))
        save_settings(history, retention->project);
    int64_t days = longest_keep_logs(retention);
    if (!has_option(retention)) {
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

/* Removes only what gridci wrote. A folder with files of the user's stays. */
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

void retention_prune_runs(const char *project_folder, const struct retention *retention)
{
    SCOPED_ARENA(scratch);
    if (retention->unreadable && !has_option(retention))
        return;
    /* A run that another gridci is still following is less than a day old. */
    time_t oldest = time(NULL) - (time_t)MAX(longest_keep_logs(retention), 1) * SECONDS_PER_DAY;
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
