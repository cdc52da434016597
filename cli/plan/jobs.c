/* A workflow's plan, for people. */
#include "base/text.h"
#include "base/unicode.h"
#include "cli/plan/plan.h"
#include "cli/plan/sheet.h"
#include "matrix/expr/unknown.h"

enum { STEP_NAME_WIDTH = 48 };

static const char *runs_text(struct arena *arena, const struct value *runs)
{
    enum truth truth = unknown_truth(runs);
    return truth == TRUTH_MAYBE ? plan_waits_for(arena, runs) : truth ? "runs" : "skipped";
}

static void print_unknown(struct arena *arena, struct terminal *terminal, const char *subject,
                          const struct value *value)
{
    sheet_print_sentence(terminal, STYLE_YELLOW, "  ",
                         arena_format(arena, "%s %s", subject, plan_waits_for(arena, value)));
}

static void print_heading(struct arena *arena, struct terminal *terminal,
                          const struct planned_job *job, size_t kept)
{
    size_t count = job->cells.count;
    terminal_print(terminal, STYLE_BOLD, "%s", job->name);
    if (kept < count)
        terminal_print(terminal, STYLE_PLAIN, ": %zu of %zu cells", kept, count);
    else if (count > 1)
        terminal_print(terminal, STYLE_PLAIN, ": %zu cells", count);
    if (job->needs.count)
        terminal_print(terminal, STYLE_PLAIN, ", needs %s", text_join(arena, &job->needs, ", "));
    if (job->uses)
        terminal_print(terminal, STYLE_PLAIN, ", calls %s", job->uses);
    if (unknown_truth(job->runs) == TRUTH_NO)
        terminal_print(terminal, STYLE_YELLOW, ", skipped");
    terminal_print(terminal, STYLE_PLAIN, "\n");
    if (unknown_truth(job->runs) == TRUTH_MAYBE)
        print_unknown(arena, terminal, "whether it runs", job->runs);
    if (!count && unknown_truth(job->runs) != TRUTH_NO)
        print_unknown(arena, terminal, "its matrix", unknown_from(arena, &job->awaited));
}

/* Whether the step at `index` has this truth in each cell that was kept. */
static bool is_everywhere(const struct planned_job *job, size_t index, enum truth truth)
{
    array_each (cell, &job->cells)
        if (!cell->dropped && unknown_truth(cell->steps.items[index].runs) != truth)
            return false;
    return true;
}

/* A step that does not run in every cell. */
struct step_note {
    size_t index;
    const char *heading;
    bool runs_nowhere;
};
struct step_notes ARRAY_OF(struct step_note);

static struct step_notes note_steps(struct arena *arena, const struct planned_job *job)
{
    struct step_notes notes = {0};
    for (size_t i = 0; job->cells.count && i < job->cells.items->steps.count; i++) {
        if (is_everywhere(job, i, TRUTH_YES))
            continue;
        const char *name = job->cells.items->steps.items[i].name;
        size_t length = unicode_fit(name, STEP_NAME_WIDTH);
        const char *heading = arena_format(arena, "step %zu: %.*s%s", i + 1, (int)length, name,
                                           name[length] ? "..." : "");
        array_push(arena, &notes, {i, heading, is_everywhere(job, i, TRUTH_NO)});
    }
    return notes;
}

/* Steps that always run are only counted, and one that runs somewhere says only where. */
static void put_steps(struct sheet *sheet, const struct step_notes *notes,
                      const struct planned_cell *cell)
{
    struct arena *arena = sheet->arena;
    array_each (note, notes) {
        const struct value *runs = cell->steps.items[note->index].runs;
        bool said = unknown_truth(runs) != TRUTH_NO || note->runs_nowhere;
        sheet_put(sheet, SHEET_NOTE, note->heading, said ? runs_text(arena, runs) : NULL);
    }
    size_t plain = cell->steps.count - notes->count;
    if (plain)
        sheet_put(sheet, SHEET_NOTE,
                  arena_format(arena, "%zu %sstep%s", plain, notes->count ? "other " : "",
                               text_plural(plain)),
                  plain == 1 ? "runs" : "run");
}

static void print_table(struct terminal *terminal, const struct planned_job *job)
{
    SCOPED_ARENA(scratch);
    struct sheet sheet = {&scratch};
    struct step_notes notes = note_steps(&scratch, job);
    array_each (cell, &job->cells) {
        if (cell->dropped)
            continue;
        sheet_add_cell(&sheet, cell->name);
        sheet_put_placement(&sheet, &cell->placement);
        sheet_put(&sheet, SHEET_NOTE, "waits for", text_join(&scratch, &cell->awaited, ", "));
        if (unknown_truth(job->runs) != TRUTH_NO)
            put_steps(&sheet, &notes, cell);
        sheet_put_matrix(&sheet, cell->matrix);
    }
    sheet_print(&sheet, terminal, "  ");
}

static void print_details(struct terminal *terminal, const struct planned_job *job,
                          const struct planned_cell *cell)
{
    if (cell->dropped) {
        terminal_print(terminal, STYLE_DIM, "  dropped %s: %s\n", cell->name, cell->dropped);
        return;
    }
    SCOPED_ARENA(scratch);
    struct table table = {.arena = &scratch};
    details_add_map(&table, "matrix", cell->matrix);
    details_add_map(&table, "inputs", cell->inputs);
    details_add_placement(&table, &cell->placement, job->job->written);
    details_add_map(&table, "env", cell->env);
    array_each (step, &cell->steps)
        details_add(&table, step->name, runs_text(&scratch, step->runs), step->written->at);
    terminal_print(terminal, STYLE_BOLD, "  %s\n", cell->name);
    table_print(&table, terminal, "    ");
}

static void print_jobs(struct invocation *invocation, const struct planned_jobs *jobs,
                       size_t *printed)
{
    struct terminal *terminal = &invocation->terminal;
    bool verbose = invocation->options.verbose;
    array_each (job, jobs) {
        size_t kept = 0;
        array_each (cell, &job->cells)
            kept += !cell->dropped;
        if (job->cells.count && !kept && !verbose)
            continue;
        terminal_print(terminal, STYLE_PLAIN, "%s", (*printed)++ ? "\n" : "");
        print_heading(invocation->arena, terminal, job, kept);
        if (verbose)
            array_each (cell, &job->cells)
                print_details(terminal, job, cell);
        else
            print_table(terminal, job);
        array_each (cell, &job->cells)
            if (!cell->dropped)
                print_jobs(invocation, &cell->called, printed);
    }
}

void plan_print_jobs(struct invocation *invocation, const struct planned_jobs *jobs)
{
    size_t printed = 0;
    print_jobs(invocation, jobs, &printed);
    if (!printed)
        terminal_print(&invocation->terminal, STYLE_DIM,
                       "no cell is chosen; --verbose says why each was dropped\n");
}
