#include "orchestrator/dispatch/view.h"

#include <math.h>
#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/terminal/table.h"
#include "base/text.h"

#define ERASE_ROWS "\r\033[%zuA\033[J"
#define WRAPPING_OFF "\033[?7l"
#define WRAPPING_ON "\033[?7h"

enum { MOST_FAILURES_SHOWN = 5, ROWS_BESIDES_JOBS = 4, USUAL_HEIGHT = 24 };

/* In the order that they get a place on a screen that is too short for all. */
static const struct look {
    const char *state;
    enum style style;
} looks[] = {
    {"failed", STYLE_RED},         {"machine", STYLE_YELLOW}, {"missing", STYLE_YELLOW},
    {"running", STYLE_BOLD},       {"queued", STYLE_PLAIN},   {"waiting", STYLE_DIM},
    {"interrupted", STYLE_YELLOW}, {"finished", STYLE_GREEN}, {"passed", STYLE_GREEN},
    {"skipped", STYLE_DIM},
};

/* A job that has succeeded is only "finished" until its result has been read. */
static const char *state_of(const struct job_try *job_try)
{
    if (job_try && text_equal(job_try->job.conclusion, "skipped") &&
        job_try->judgement.state == CELL_PASSED)
        return "skipped";
    if (job_try && job_try->judged)
        return cell_state_names[job_try->judgement.state];
    if (job_try && remote_job_has_ended(&job_try->job))
        return "finished";
    if (job_try && text_equal(job_try->job.status, "in_progress"))
        return "running";
    return job_try && remote_job_is_queued(&job_try->job) ? "queued" : "waiting";
}

static const struct look *look_of(const struct job_try *job_try)
{
    const struct look *look = looks;
    while (look + 1 < looks + COUNT_OF(looks) && !text_equal(look->state, state_of(job_try)))
        look++;
    return look;
}

/* Beside a plan's cells, other jobs matter only while they run, or if they fail by themselves. */
static bool is_shown(const struct run_state *state, const struct entry *entry,
                     const struct job_try *job_try)
{
    if (entry->cell_id || !run_state_first_run(state)->planned)
        return !entry_failed_build(state, entry);
    return !remote_job_succeeded(&job_try->job) &&
           !(job_try->judged && try_only_echoes(state, job_try));
}

static void control(const struct view *view, const char *codes)
{
    descriptor_write(view->terminal->descriptor, codes, strlen(codes));
}

static void erase(struct view *view)
{
    SCOPED_ARENA(scratch);
    if (view->rows_drawn)
        control(view, arena_format(&scratch, ERASE_ROWS, view->rows_drawn));
    view->rows_drawn = 0;
}

void view_print_line(struct view *view, enum style style, const char *format, ...)
{
    SCOPED_BUFFER(line);
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&line, format, arguments);
    va_end(arguments);
    erase(view);
    terminal_print(view->terminal, style, "%s\n", buffer_text(&line));
}

static const char *seconds_text(struct arena *arena, double seconds, bool known)
{
    return !known ? "-" : seconds < 1 ? "0s" : duration_text(arena, floor(seconds));
}

static const char *detail_of(struct arena *arena, const struct job_try *job_try)
{
    if (!job_try || !job_try->judged)
        return "";
    return job_try->judgement.reason
               ?: job_try->results.count == 1 ? tally_text(arena, &job_try->results.items[0]->tally)
                                              : "";
}

static void print_failed_tests(struct view *view, const struct cell_result *result)
{
    size_t count = 0;
    array_each (each, &result->tests) {
        const struct test *test = *each;
        if (test->status != TEST_FAILED || test->quarantined || ++count > MOST_FAILURES_SHOWN)
            continue;
        const struct attempt *last = test_last_attempt(test);
        const char *why = last ? attempt_reason(last) : "failed";
        view_print_line(view, STYLE_PLAIN, "    %s: %.*s", test->id, (int)strcspn(why, "\n"), why);
    }
    if (count > MOST_FAILURES_SHOWN)
        view_print_line(view, STYLE_DIM, "    and %zu more", count - MOST_FAILURES_SHOWN);
    if (result->folder)
        view_print_line(view, STYLE_DIM, "    %s", path_to_display(result->folder));
}

static void print_change(struct view *view, const struct run_state *state,
                         const struct job_try *job_try)
{
    SCOPED_ARENA(scratch);
    const struct look *look = look_of(job_try);
    struct job_facts facts = remote_job_facts(&job_try->job, github_now(state->github));
    const char *detail = detail_of(&scratch, job_try);
    erase(view);
    terminal_print(view->terminal, look->style, "%-8s", look->state);
    terminal_print(view->terminal, STYLE_PLAIN, " %s", job_try->job.name);
    if (facts.runner)
        terminal_print(view->terminal, STYLE_DIM, " on %s, %s", facts.runner,
                       seconds_text(&scratch, facts.seconds, true));
    terminal_print(view->terminal, STYLE_PLAIN, "%s%s\n", *detail ? ": " : "", detail);
    if (job_try->judgement.state != CELL_FAILED && job_try->judgement.state != CELL_MACHINE)
        return;
    array_each (result, &job_try->results)
        print_failed_tests(view, *result);
    view_print_line(view, STYLE_DIM, "    %s", job_try->job.url);
}

/* What the grid shows well enough is news only in a log; a start, only with --verbose. */
void view_print_changes(struct view *view, const struct run_state *state)
{
    struct remote_run *first = run_state_first_run(state);
    if (first->attempt && !first->reported)
        view_print_line(view, STYLE_PLAIN, "Run %" PRId64 ": %s", first->id, first->url);
    first->reported = first->attempt;
    array_each (entry, &state->entries) {
        array_each (each, &(*entry)->tries) {
            struct job_try *job_try = *each;
            const char *status = state_of(job_try);
            bool bad = job_try->judgement.state != CELL_PASSED;
            bool good = text_equal(status, "finished") ||
                        (text_equal(status, "passed") && !job_try->reported);
            bool news = bad || (!view->terminal->live &&
                                (good || (view->verbose && text_equal(status, "running"))));
            if (!news || (job_try->reported && text_equal(job_try->reported, status)) ||
                !is_shown(state, *entry, job_try))
                continue;
            job_try->reported = status;
            print_change(view, state, job_try);
        }
    }
}

static void add_row(struct table *table, const struct run_state *state, const struct entry *entry)
{
    struct arena *arena = table->arena;
    const struct job_try *job_try = entry_last_try(entry);
    struct job_facts facts = job_try ? remote_job_facts(&job_try->job, github_now(state->github))
                                     : (struct job_facts){0};
    const char *detail = detail_of(arena, job_try);
    if (entry->tries.count > 1)
        detail =
            arena_format(arena, "try %zu%s%s", entry->tries.count, *detail ? ": " : "", detail);
    table_start_row(table);
    table_add(table, STYLE_PLAIN, entry->job_name);
    table_add(table, look_of(job_try)->style, state_of(job_try));
    table_add(table, STYLE_PLAIN, facts.runner ?: "-");
    table_add(table, job_try && job_try->wait_reported ? STYLE_YELLOW : STYLE_DIM,
              seconds_text(arena, facts.queue_seconds, job_try));
    table_add(table, STYLE_DIM,
              seconds_text(arena, facts.seconds, job_try && job_try->job.started));
    table_add(table, STYLE_PLAIN, detail);
}

/* Returns how many lines it printed. */
static size_t print_grid(struct view *view, const struct run_state *state, size_t most_rows)
{
    SCOPED_ARENA(scratch);
    size_t counts[COUNT_OF(looks)] = {0};
    array_each (entry, &state->entries)
        if (is_shown(state, *entry, entry_last_try(*entry)))
            counts[look_of(entry_last_try(*entry)) - looks]++;
    size_t places[COUNT_OF(looks)];
    SCOPED_BUFFER(summary);
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        places[i] = counts[i] < most_rows ? counts[i] : most_rows;
        most_rows -= places[i];
        if (counts[i])
            buffer_join(&summary, ", ",
                        arena_format(&scratch, "%zu %s", counts[i], looks[i].state));
    }

    struct table table = {.arena = &scratch};
    const char *headings[] = {run_state_first_run(state)->planned ? "cell" : "job", "state",
                              "runner", "queued", "ran"};
    table_start_row(&table);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, STYLE_BOLD, headings[i]);
    array_each (entry, &state->entries) {
        size_t *left = &places[look_of(entry_last_try(*entry)) - looks];
        if (*left && is_shown(state, *entry, entry_last_try(*entry))) {
            --*left;
            add_row(&table, state, *entry);
        }
    }
    erase(view);
    terminal_print(view->terminal, STYLE_PLAIN, "\n");
    if (summary.length)
        table_print(&table, view->terminal, "");
    terminal_print(view->terminal, STYLE_DIM, "%s\n", summary.length ? summary.bytes : "no jobs");
    return 2 + (summary.length ? table.rows.count : 0);
}

void view_draw(struct view *view, const struct run_state *state)
{
    struct winsize size;
    if (!view->terminal->live)
        return;
    bool known = ioctl(view->terminal->descriptor, TIOCGWINSZ, &size) == 0 && size.ws_row;
    size_t height = known ? size.ws_row : USUAL_HEIGHT;
    /* A row that wrapped, or scrolled away, could not be erased. */
    control(view, WRAPPING_OFF);
    view->rows_drawn =
        print_grid(view, state, height > ROWS_BESIDES_JOBS ? height - ROWS_BESIDES_JOBS : 0);
    control(view, WRAPPING_ON);
}

void view_print(struct view *view, const struct run_state *state)
{
    print_grid(view, state, SIZE_MAX);
}

static struct value *entry_to_value(struct arena *arena, const struct run_state *state,
                                    const struct entry *entry)
{
    struct value *tries = value_list(arena);
    array_each (each, &entry->tries) {
        const struct job_try *job_try = *each;
        struct job_facts facts = remote_job_facts(&job_try->job, github_now(state->github));
        struct value *map = value_map(arena);
        value_put_text(arena, map, "state", state_of(job_try));
        value_put_text(arena, map, "reason", job_try->judgement.reason);
        value_put_number(arena, map, "run", (double)job_try->run->id);
        value_put_number(arena, map, "attempt", job_try->attempt);
        value_put_text(arena, map, "runner", facts.runner);
        value_put_number(arena, map, "queue-seconds", round(facts.queue_seconds));
        value_put_number(arena, map, "seconds", round(facts.seconds));
        value_put_text(arena, map, "url", facts.url);
        value_append(arena, tries, map);
    }
    struct value *map = value_map(arena);
    value_put_text(arena, map, "name", entry->job_name);
    value_put_text(arena, map, entry->is_build ? "build" : "cell", entry->cell_id);
    value_put_text(arena, map, "state", state_of(entry_last_try(entry)));
    value_put(arena, map, "tries", tries);
    return map;
}

struct value *view_to_value(struct arena *arena, const struct run_state *state)
{
    struct value *retries = value_list(arena);
    for (size_t i = 1; i < state->runs.count; i++)
        value_append(arena, retries, value_number(arena, (double)state->runs.items[i]->id));
    struct value *jobs = value_list(arena);
    array_each (entry, &state->entries)
        value_append(arena, jobs, entry_to_value(arena, state, *entry));

    struct value *map = value_map(arena);
    value_put_text(arena, map, "repository", state->github->site.repository);
    value_put_number(arena, map, "run", (double)run_state_first_run(state)->id);
    value_put_text(arena, map, "url", run_state_first_run(state)->url);
    value_put(arena, map, "ended", value_boolean(run_state_has_ended(state)));
    value_put(arena, map, "retry-runs", retries);
    value_put(arena, map, "jobs", jobs);
    return map;
}
