#include "orchestrator/report/output/publish.h"

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/history/history.h"
#include "orchestrator/history/masking.h"
#include "orchestrator/report/findings/findings.h"
#include "orchestrator/report/output/console.h"
#include "orchestrator/report/output/markdown.h"
#include "orchestrator/report/topics/cost.h"
#include "results/junit.h"
#include "runners/output/folder.h"

#define PAGE_FILE "report.html"

enum { LARGEST_PART = 64 << 10 };

static bool write_in(const char *folder, const char *name, const struct buffer *contents,
                     struct error *error)
{
    SCOPED_ARENA(scratch);
    return file_write(path_join(&scratch, folder, name), contents->bytes, contents->length, error);
}

static const char *part_path(struct arena *arena, const char *folder, size_t index)
{
    return path_join(arena, folder,
                     index ? arena_format(arena, "report-%zu.md", index + 1) : "report.md");
}

static bool is_our_part(const char *path)
{
    SCOPED_BUFFER(text);
    return file_read(path, LARGEST_PART, &text, &(struct error){0}) &&
           text_starts_with(buffer_text(&text), MARKDOWN_PART_MARK);
}

static bool write_markdown(const struct report *report, const char *folder, struct error *error)
{
    struct arena *arena = report->arena;
    struct strings parts = markdown_parts(report);
    size_t index = 0;
    for (; index < parts.count; index++)
        if (!file_write(part_path(arena, folder, index), parts.items[index],
                        strlen(parts.items[index]), error))
            return false;
    for (; is_our_part(part_path(arena, folder, index)); index++)
        unlink(part_path(arena, folder, index));
    return true;
}

static bool write_junit(const struct matrix_run *run, const char *folder, struct error *error)
{
    struct tempfile tempfile;
    if (!tempfile_open(&tempfile, path_join(run->arena, folder, "junit.xml"), error))
        return false;
    junit_write_run(run, tempfile.stream);
    return tempfile_commit(&tempfile, error);
}

bool report_write(const struct report *report, const struct page_options *options,
                  const struct matrix_run *run, const char *folder, struct error *error)
{
    SCOPED_BUFFER(json);
    SCOPED_BUFFER(page);
    json_add(&json, report_to_value(report), JSON_INDENTED);
    buffer_add_byte(&json, '\n');
    page_add(report, options, &page);
    return file_make_folders(folder, error) && write_in(folder, "report.json", &json, error) &&
           write_in(folder, PAGE_FILE, &page, error) && write_markdown(report, folder, error) &&
           (!run || write_junit(run, folder, error));
}

static bool may_have_edits(const char *folder)
{
    SCOPED_ARENA(scratch);
    SCOPED_CHECKOUT(checkout);
    struct error no_repository;
    return !checkout_open(&scratch, folder, &checkout, &no_repository) ||
           checkout_is_dirty(&checkout);
}

static void print(const struct report *report, const struct publication *publication)
{
    if (!publication->failures_shown || report->timeline.base != NO_RUN)
        report_print(report, REPORT_BRIEF, publication->terminal);
    terminal_print(publication->terminal, STYLE_PLAIN, "\nReport: %s\n",
                   path_to_display(publication->page));
}

/* A NULL `path` is for a history in memory. */
static bool publish_with(struct database *history, const char *path, const char *folder,
                         struct matrix_run *run, struct publication *publication,
                         struct error *error)
{
    if (!history_open(history, path, error)) {
        history->failed = true;
        return false;
    }
    database_begin(history, DATABASE_WRITE);
    history_record(history, run);
    retention_prune_history(history, &publication->retention);
    if (!database_commit(history, error))
        return false;

    struct archive archive;
    struct report report;
    struct report_request request = {.row = run->row,
                                     .project_folder = publication->project_folder,
                                     .config = publication->config,
                                     .project = publication->retention.project,
                                     .given = run};
    database_begin(history, DATABASE_READ);
    archive_open(&archive, run->arena, history);
    if (!report_make(&archive, &request, &report, error)) {
        history->failed = true; /* it has lost the run that it was just given */
        return false;
    }
    struct page_options page = {0};
    if (!groups_make(run->arena, &archive.tests, NULL, &page.groups, error) ||
        !cost_parse_since(&archive, COST_USUAL_PERIOD, &page.since, error) ||
        !report_write(&report, &page, run, folder, error) || !database_commit(history, error))
        return false;
    publication->page = path_join(run->arena, folder, PAGE_FILE);
    publication->document = report_to_value(&report);
    if (publication->terminal)
        print(&report, publication);
    return true;
}

bool report_publish(struct matrix_run *run, struct publication *publication, struct error *error)
{
    struct arena *arena = run->arena;
    const char *project = publication->project_folder;
    const char *folder = publication->folder ?: folder_private(arena, project, "report", error);
    const char *path = publication->database ?: folder_private(arena, project, HISTORY_FILE, error);
    if (!folder || !path)
        return false;
    struct strings secrets = mask_find_secrets(arena, publication->retention.project);
    if (run->from_github)
        mask_run(&secrets, run);
    else /* the cells ran in this environment, and have masked their own output */
        mask_run_names(&(struct name_masker){arena, &secrets}, run);
    run->planned = true;
    run->edited = !run->origin.key && may_have_edits(project);

    SCOPED_DATABASE(history);
    if (publish_with(&history, path, folder, run, publication, error)) {
        retention_prune_runs(project, &publication->retention);
        return true;
    }
    if (!history.failed)
        return false;
    /* Hours of testing are not thrown away for a history that is damaged, or cannot be written. */
    if (publication->terminal)
        terminal_print(publication->terminal, STYLE_YELLOW,
                       "warning: this run is not in the history: %s\n", error->message);
    database_close(&history);
    run->row = 0;
    return publish_with(&history, NULL, folder, run, publication, error);
}
