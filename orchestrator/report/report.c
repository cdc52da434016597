#include "orchestrator/report/report.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "base/unicode.h"
#include "orchestrator/report/section.h"

enum { NAMES_IN_A_COLUMN = 3, WIDEST_COLUMN = 300 };

static struct matrix_run *find_run(struct archive *archive, const struct report_request *request,
                                   struct error *error)
{
    array_each (run, &archive->runs)
        if ((*run)->row == request->row)
            return *run;
    return timeline_find_run(archive, request->run ?: "latest", error);
}

bool report_start(struct archive *archive, const struct report_request *request,
                  struct report *report, struct error *error)
{
    struct matrix_run *base = NULL;
    struct matrix_run *run = find_run(archive, request, error);
    if (!run || (request->base && !(base = timeline_find_run(archive, request->base, error))))
        return false;
    archive_load_run(archive, run, request->given);
    *report = (struct report){
        archive->arena, timeline_make(archive, run, base, request->base_branch),
        .config = request->config, .project = request->project, .given = request->given};
    array_each (result, &run->results)
        if ((*result)->elsewhere)
            archive_load_test_ids(archive, *result);
    const struct matrix_run *judged = request->given ?: run;
    report->status = matrix_run_status(judged);
    report->problem = matrix_run_problem(report->arena, judged).message;
    return true;
}

const char *report_verdict(const struct report *report)
{
    return cell_state_names[report->status == STATUS_PASSED   ? CELL_PASSED
                            : report->status == STATUS_FAILED ? CELL_FAILED
                                                              : CELL_MACHINE];
}

const char *report_run_title(const struct report *report, ptrdiff_t run)
{
    SCOPED_BUFFER(title);
    const struct matrix_run *that = report->timeline.runs.items[run];
    buffer_format(&title, "run %zu, %s", that->number, run_date(report, run));
    if (that->origin.branch)
        buffer_format(&title, ", %.100s", that->origin.branch);
    if (that->origin.commit)
        buffer_join(&title, that->origin.branch ? " at " : ", at ",
                    commit_short(report->arena, that->origin.commit));
    if (that->origin.commit && that->edited)
        buffer_add_text(&title, " with edits");
    return buffer_keep(&title, report->arena);
}

const char *report_headline(const struct report *report)
{
    static const struct {
        enum cell_state state;
        const char *words;
    } order[] = {
        {CELL_FAILED, "failed"},           {CELL_MACHINE, "broken by the machine"},
        {CELL_INTERRUPTED, "interrupted"}, {CELL_MISSING, "without a result"},
        {CELL_PASSED, "passed"},           {CELL_NOT_RUN, "not run"},
    };
    const struct timeline *timeline = &report->timeline;
    SCOPED_BUFFER(cells);
    struct tally tests = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t count = 0, optional = 0, partial = 0;
        array_each (track, &timeline->tracks) {
            const struct square *square = &(*track)->squares[timeline->last];
            if (!square->worst || square->worst->state != order[i].state)
                continue;
            count++;
            optional += square->worst->optional;
            partial += !square->complete;
            tally_add(&tests, &square->tally);
        }
        if (count)
            buffer_join(&cells, ", ", arena_format(report->arena, "%zu %s", count, order[i].words));
        if (optional && order[i].state != CELL_PASSED)
            buffer_format(&cells, " (%zu optional)", optional);
        if (partial && order[i].state == CELL_PASSED)
            buffer_format(&cells, " (%zu partial)", partial);
    }
    if (!cells.length)
        return timeline->runs.items[timeline->last]->empty_on_purpose ? "The plan chose no cell."
                                                                      : "No cell ran.";
    return arena_format(report->arena, "Cells: %s. Tests: %s.%s%s", cells.bytes,
                        tally_text(report->arena, &tests), report->problem ? " But " : "",
                        report->problem ?: "");
}

struct value *report_to_value(const struct report *report)
{
    struct arena *arena = report->arena;
    struct value *document = value_map(arena);
    value_put_number(arena, document, "format", 1);
    if (report->topic) {
        value_put_all(arena, document, report->data);
    } else {
        value_put_text(arena, document, "verdict", report_verdict(report));
        value_put_text(arena, document, "problem", report->problem);
        value_put(arena, document, "run", run_to_value(report, report->timeline.last));
        value_put(arena, document, "base", run_to_value(report, report->timeline.base));
    }
    array_each (section, &report->sections) {
        struct value *list = value_list(arena);
        array_each (finding, &(*section)->findings)
            value_append(arena, list, (*finding)->data);
        value_put(arena, document, (*section)->key, list);
    }
    return document;
}

bool column_is_used(const struct section *section, const struct column *column)
{
    array_each (finding, &section->findings)
        if (value_get((*finding)->row ?: (*finding)->data, column->key))
            return true;
    return false;
}

const char *column_text(struct arena *arena, const struct column *column,
                        const struct finding *finding)
{
    const struct value *value = value_get(finding->row ?: finding->data, column->key);
    if (!value)
        return "";
    double number = value->number;
    switch (column->type) {
    case COLUMN_NUMBER:
        return arena_format(arena, fabs(number) >= 1000 ? "%.0f" : "%.4g", number);
    case COLUMN_SECONDS:
        return duration_text(arena, number);
    case COLUMN_SHARE:
        return arena_format(arena, number < 0.1 ? "%.1f%%" : "%.0f%%", 100 * number);
    default:
        break;
    }
    const char *text = value->type == VALUE_LIST
                           ? names_text(arena, &value->items, NAMES_IN_A_COLUMN)
                           : value->text;
    size_t length = unicode_fit(text, WIDEST_COLUMN);
    return text[length] ? arena_format(arena, "%.*s...", (int)length, text) : text;
}
