/* gridci report, from the history to what it writes. */
#include <errno.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/full/report.h"
#include "orchestrator/report/findings/findings.h"
#include "orchestrator/report/output/console.h"
#include "orchestrator/report/output/markdown.h"
#include "orchestrator/report/output/publish.h"
#include "orchestrator/report/topics/cost.h"
#include "orchestrator/report/topics/coverage.h"

#define BRANCH_PREFIX "refs/heads/"

/* Tables of coverage and cost are aligned on a screen, and Markdown anywhere else. */
static enum format layout_of(const struct reporting *job)
{
    if (job->format < FORMAT_COVERAGE)
        return job->format;
    return job->invocation->options.json    ? FORMAT_JSON
           : job->invocation->terminal.live ? FORMAT_TERMINAL
                                            : FORMAT_MARKDOWN;
}

/* The transaction ends before the output is written, so that a slow reader blocks no writer. */
static bool show(struct reporting *job, const struct report *report,
                 const struct page_options *page, struct error *error)
{
    SCOPED_BUFFER(text);
    enum format layout = layout_of(job);
    if (layout == FORMAT_JSON || layout == FORMAT_TIMINGS) {
        json_add(&text,
                 layout == FORMAT_JSON ? report_to_value(report)
                                       : archive_timings(report->timeline.archive),
                 JSON_INDENTED);
        buffer_add_byte(&text, '\n');
    } else if (layout == FORMAT_MARKDOWN) {
        markdown_add_summary(report, &text);
    } else if (layout == FORMAT_HTML) {
        page_add(report, page, &text);
    }
    if (!database_commit(job->history, error))
        return false;
    if (layout == FORMAT_TERMINAL)
        report_print(report, job->invocation->options.verbose ? REPORT_FULL : REPORT_USUAL,
                     &job->invocation->terminal);
    return descriptor_write(STDOUT_FILENO, buffer_text(&text), text.length) || errno == EPIPE ||
           error_system(error, "cannot write to stdout");
}

static struct report_request request_of(const struct reporting *job)
{
    const struct options *options = &job->invocation->options;
    struct report_request request = {.row = job->imported.row,
                                     .project_folder = job->project_folder,
                                     .config = options->config,
                                     .project = job->retention.project,
                                     .base_branch = options->base};
    if (options->base && text_starts_with(options->base, BRANCH_PREFIX))
        request.base_branch += strlen(BRANCH_PREFIX);
    if (options->compare.count) {
        request.row = 0;
        request.base = options->compare.items[0];
        request.run = options->compare.items[1];
    } else if (request.row) {
        request.given = &job->imported;
    }
    return request;
}

bool report_on_history(struct reporting *job, struct error *error)
{
    struct arena *arena = job->invocation->arena;
    const struct options *options = &job->invocation->options;
    const struct matrix_run *imported = job->imported.row ? &job->imported : NULL;
    struct report_request request = request_of(job);
    struct archive archive;
    struct report report;
    struct page_options page = {options->by};
    database_begin(job->history, DATABASE_READ);
    archive_open(&archive, arena, job->history);
    bool needs_findings = job->format < FORMAT_TIMINGS || options->out;
    bool made = (needs_findings ? report_make : report_start)(&archive, &request, &report, error);
    if (!database_check(job->history, error) || !made ||
        !coverage_check_axis(&report, options->by, error) ||
        !groups_make(arena, &archive.tests, options->group, &page.groups, error) ||
        !cost_parse_since(&archive, options->since ?: COST_USUAL_PERIOD, &page.since, error))
        return false;
    if (options->check)
        job->invocation->status = report.status;
    if (options->out && !report_write(&report, &page, imported, options->out, error))
        return false;
    if (job->format == FORMAT_COVERAGE)
        report = coverage_table(&report, options->by, &page.groups);
    if (job->format == FORMAT_COST)
        report = cost_report(&report, page.since);
    return show(job, &report, &page, error);
}
