#include "orchestrator/history/needs.h"

#include "base/data/json.h"
#include "base/text.h"

#define CELLS "cells"

static const struct position option = {.file = "--needs"};

static size_t count_titled(const struct matrix_run *run, const char *title)
{
    size_t count = 0;
    array_each (result, &run->results)
        count +=
            !(*result)->superseded && text_equal(cell_result_title(run->arena, *result), title);
    return count;
}

/* A shard's title is "name (2/4)", as cell_result_title writes it. */
static void expect_title(struct matrix_run *run, const char *title)
{
    const char *open = strrchr(title, '(');
    size_t digits = open ? strspn(open + 1, "0123456789/") : 0;
    bool shard = digits && open > title + 1 && open[-1] == ' ' && strchr(open, '/') &&
                 text_equal(open + 1 + digits, ")");
    matrix_run_expect(run, shard ? arena_copy(run->arena, title, open - 1 - title) : title,
                      shard ? arena_copy(run->arena, open + 1, digits) : NULL, NULL, false);
}

/* A list of names tells cells that share one apart only by their number. */
static void expect_named(struct matrix_run *run, const struct values *names, size_t index)
{
    const char *title = names->items[index]->text;
    size_t place = 1;
    for (size_t i = 0; i < index; i++)
        place += text_equal(names->items[i]->text ?: "", title);
    if (count_titled(run, title) < place)
        expect_title(run, place > 1 ? arena_format(run->arena, "%s #%zu", title, place) : title);
}

static bool expect_cells(struct matrix_run *run, const struct value *output, struct error *error)
{
    const struct value *cells = output;
    if (output->type == VALUE_STRING &&
        !(cells = json_parse(run->arena, output->text, strlen(output->text), option, error)))
        return error_wrap(error, "the plan's output '" CELLS "'");
    if (cells->type != VALUE_LIST)
        return error_at(error, option, "the plan's output '" CELLS "' is %s, not a list of names",
                        value_describe(run->arena, cells));
    array_each (entry, &cells->items) {
        const struct value *cell = *entry;
        const char *name = value_get_text(cell, "name", NULL);
        if (name)
            matrix_run_expect(run, name, value_get_text(cell, "shard", NULL),
                              value_get(cell, "matrix"), value_get_flag(cell, "optional"));
        else if (cell->type != VALUE_STRING)
            return error_at(error, option, "the plan's output '" CELLS "' has %s, not a name",
                            value_describe(run->arena, cell));
        else
            expect_named(run, &cells->items, (size_t)(entry - cells->items.items));
    }
    run->planned = true;
    run->empty_on_purpose = !cells->items.count;
    return true;
}

static bool any_cell_did_not_pass(const struct matrix_run *run)
{
    array_each (result, &run->results)
        if (!(*result)->superseded && !(*result)->optional && (*result)->state != CELL_PASSED)
            return true;
    return false;
}

/* GitHub gives an output that a failed job never set as an empty text. */
static const struct value *planned_by(const struct value *job)
{
    const struct value *output = value_get(value_get(job, "outputs"), CELLS);
    return output && (output->type != VALUE_STRING || *output->text) ? output : NULL;
}

bool needs_apply(struct matrix_run *run, const char *json, struct error *error)
{
    const struct value *needs = json_parse(run->arena, json, strlen(json), option, error);
    if (!needs)
        return false;
    if (needs->type != VALUE_MAP)
        return error_at(error, option, "expected toJSON(needs), a map of jobs, but found %s",
                        value_describe(run->arena, needs));

    const struct value *matrix_job = value_get(needs, CELLS);
    array_each (job, &needs->members) {
        if (!value_get_text(job->value, "result", NULL))
            return error_at(error, option, "job '%.200s' has no 'result'", job->key);
        if (!planned_by(job->value))
            continue;
        if (!expect_cells(run, planned_by(job->value), error))
            return false;
        matrix_job = matrix_job ?: job->value;
    }
    array_each (job, &needs->members)
        if (job->value != matrix_job || !any_cell_did_not_pass(run))
            matrix_run_add_job(run, job->key, value_get_text(job->value, "result", ""), NULL);
    /* Jobs that succeed without a plan or a result have tested nothing. */
    if (!run->results.count && !run->empty_on_purpose && matrix_run_status(run) == STATUS_PASSED)
        matrix_run_add_loss(run, CELLS, NULL, NULL, CELL_MISSING,
                            "there is neither a plan nor a result", NULL);
    return true;
}
