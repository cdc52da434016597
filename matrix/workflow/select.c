#include "matrix/workflow/select.h"

#include "base/data/json.h"
#include "base/text.h"
#include "matrix/choice/choose.h"
#include "matrix/choice/only.h"
#include "results/run.h"

struct selection {
    struct arena *arena;
    struct planned_cells cells;
    struct candidates candidates; /* one for each cell */
};

/* A called workflow's cells inherit their callers' matrix values. */
static void gather(struct selection *selection, struct planned_jobs *jobs,
                   const struct value *inherited)
{
    struct arena *arena = selection->arena;
    array_each (job, jobs) {
        array_each (cell, &job->cells) {
            struct value *matrix = value_copy(arena, inherited);
            value_put_all(arena, matrix, cell->matrix);
            size_t before = selection->cells.count;
            gather(selection, &cell->called, matrix);
            if (selection->cells.count > before)
                continue;
            struct value *contexts = value_copy(arena, cell->contexts);
            struct value *cell_context = only_cell_context(arena, cell->name, &cell->placement);
            value_put(arena, contexts, "matrix", matrix);
            value_put_text(arena, cell_context, "job", job->job->id);
            array_push(arena, &selection->cells, cell);
            array_push(arena, &selection->candidates,
                       {contexts, cell_context, NULL, &cell->dropped});
        }
    }
}

/* Drops each cell whose called cells are all dropped. Returns the reason if none is left. */
static const char *drop_callers(struct planned_jobs *jobs)
{
    const char *reason = NULL;
    bool any_left = false;
    array_each (job, jobs) {
        array_each (cell, &job->cells) {
            if (!cell->dropped)
                cell->dropped = drop_callers(&cell->called);
            any_left = any_left || !cell->dropped;
            reason = cell->dropped;
        }
    }
    return any_left ? NULL : reason;
}

bool workflow_refuse_cells(const char *reason, const struct planned_cells *cells,
                           struct error *error)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    array_each (cell, cells)
        array_push(&scratch, &names, (*cell)->name);
    return choose_refuse(reason, &names, error);
}

static bool keep_wanted(const struct selection *selection, const char *wanted, struct error *error)
{
    struct arena *arena = selection->arena;
    struct position option = {.file = "--cell"};
    const struct value *values = NULL;
    if (*wanted == '{' && !(values = json_parse(arena, wanted, strlen(wanted), option, error)))
        return false;
    bool found = false;
    array_each (candidate, &selection->candidates) {
        if (text_equal(value_get(candidate->cell_context, "name")->text, wanted) ||
            text_equal(value_get(candidate->cell_context, "job")->text, wanted) ||
            matrix_values_equal(value_get(candidate->contexts, "matrix"), values))
            found = true;
        else if (!*candidate->dropped)
            *candidate->dropped = "--cell names another";
    }
    return found || workflow_refuse_cells(
                        arena_format(arena, "no cell is named '%.200s'; the cells are:", wanted),
                        &selection->cells, error);
}

bool workflow_select(struct arena *arena, struct planned_jobs *jobs, const struct strings *only,
                     const char *wanted, struct planned_cells *remaining, struct error *error)
{
    struct selection selection = {arena};
    gather(&selection, jobs, value_map(arena));
    if (!only_apply(arena, only, &selection.candidates, error) ||
        (wanted && !keep_wanted(&selection, wanted, error)))
        return false;
    drop_callers(jobs);
    array_each (cell, &selection.cells)
        if (!(*cell)->dropped)
            array_push(arena, remaining, *cell);
    return true;
}
