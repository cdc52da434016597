#include "runners/output/github.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "runners/output/comparison.h"
#include "runners/output/folder.h"

/* GitHub's limits on a step's annotations of each level, and on the size of its summary. */
enum { MOST_ANNOTATIONS = 10, LARGEST_SUMMARY = 1 << 20 };
enum { LOG_END_SIZE = 2 << 10, ROOM_FOR_THE_END = 1 << 10, MOST_LISTED = 100 };

/* GitHub wants a path from the root of the checkout. */
static const char *file_in_workspace(struct arena *arena, const struct cell *cell,
                                     const struct test *test)
{
    const char *path = test->details.file;
    array_each (suite, &cell->suites)
        if (text_equal(suite->name, test->suite))
            path = path_join(arena, suite->folder, test->details.file);
    const char *workspace = getenv("GITHUB_WORKSPACE");
    if (workspace && *workspace && text_starts_with(path, workspace) &&
        path[strlen(workspace)] == '/')
        return path + strlen(workspace) + 1;
    return path_to_display(path);
}

static void annotate_test(struct run *run, const char *level, const struct test *test)
{
    SCOPED_ARENA(scratch);
    const struct attempt *failure = test_last_failure(test);
    struct strings properties = {0};
    array_push(&scratch, &properties, arena_format(&scratch, "title=%.200s", test->id));
    if (test->details.file)
        array_push(&scratch, &properties,
                   arena_format(&scratch, "file=%s", file_in_workspace(&scratch, run->cell, test)));
    if (test->details.file && test->details.line > 0)
        array_push(&scratch, &properties, arena_format(&scratch, "line=%d", test->details.line));
    terminal_command(run->options->terminal, level, &properties,
                     arena_format(&scratch, "%s on %.200s: %.2000s",
                                  test_status_names[test->status], run->cell->name,
                                  attempt_reason(failure)));
}

/* Runs when the cell ends, because until then a failure may still be blamed on the machine. */
static void annotate(struct run *run)
{
    int errors = 0;
    int warnings = 0;
    array_each (problem, &run->result->problems)
        if (errors++ < MOST_ANNOTATIONS)
            terminal_command(run->options->terminal, "error", &(struct strings){0},
                             problem->message);
    array_each (test, &run->result->tests) {
        bool red = (*test)->status == TEST_FAILED && !(*test)->quarantined;
        if (red && errors++ < MOST_ANNOTATIONS)
            annotate_test(run, "error", *test);
        else if (!red && test_last_failure(*test) && warnings++ < MOST_ANNOTATIONS)
            annotate_test(run, "warning", *test);
    }
}

/* Escapes with character references, which Markdown and HTML both show as plain text. */
static void add_text(struct buffer *page, const char *text, size_t length, bool keep_lines)
{
    SCOPED_BUFFER(printable);
    unicode_add_printable(&printable, text, length);
    for (const char *c = buffer_text(&printable); *c; c++) {
        if (*c == '\n')
            buffer_add_text(page, keep_lines ? "&#10;" : " ");
        else if (isascii(*c) && ispunct(*c) && !strchr(",./-=;'\"", *c))
            buffer_format(page, "&#%d;", *c);
        else
            buffer_add_byte(page, *c);
    }
}

static void add_line(struct buffer *page, const char *before, const char *text, const char *after)
{
    buffer_add_text(page, before);
    add_text(page, text, strlen(text), false);
    buffer_add_text(page, after);
}

static void add_failure(const struct run *run, struct buffer *page, const char *label,
                        const char *name, const char *message, const char *log, const char *command)
{
    SCOPED_BUFFER(output);
    folder_read_log(run, log, LOG_END_SIZE, &output);
    buffer_format(page, "<details><summary><b>%s</b> ", label);
    add_line(page, "<code>", name, "</code></summary><pre>");
    add_line(page, "", message ?: "", "&#10;");
    add_text(page, buffer_text(&output), output.length, true);
    add_line(page, "</pre>Repeat: <code>", command, "</code></details>\n");
}

/* Adds those with this status while they fit; returns how many did not. */
static size_t add_tests(const struct run *run, struct buffer *page, enum test_status status,
                        size_t room)
{
    size_t seen = 0;
    size_t left_out = 0;
    array_each (test, &run->result->tests) {
        if ((*test)->status != status)
            continue;
        SCOPED_ARENA(scratch);
        size_t before = page->length;
        const struct attempt *failure = test_last_failure(*test);
        if (++seen <= MOST_LISTED && !left_out)
            add_failure(run, page, (*test)->quarantined ? "quarantined" : test_status_names[status],
                        (*test)->id, failure->message, failure->log,
                        run_command_to_repeat(run, &scratch, "--tests", (*test)->id));
        buffer_truncate(page, page->length > room ? before : page->length);
        left_out += page->length == before;
    }
    return left_out;
}

static void add_comparison(struct buffer *page, const struct value *comparison)
{
    SCOPED_ARENA(scratch);
    struct comparison_rows rows = comparison_rows(&scratch, comparison);
    add_line(page, "<p>", comparison_headline(&scratch, comparison), "</p>\n<table><tr>");
    for (int column = 0; column < COMPARISON_COLUMNS; column++)
        add_line(page, "<th>", comparison_headings[column], "</th>");
    for (size_t i = 0; i < rows.count && i < MOST_LISTED; i++) {
        buffer_add_text(page, "</tr>\n<tr>");
        for (int column = 0; column < COMPARISON_COLUMNS; column++)
            add_line(page, "<td>", rows.items[i].texts[column], "</td>");
    }
    buffer_add_text(page, "</tr></table>\n\n");
    if (rows.count > MOST_LISTED)
        buffer_format(page, "%zu more metrics are in result.json.\n\n", rows.count - MOST_LISTED);
}

static void make_summary(const struct run *run, struct buffer *page, size_t room)
{
    SCOPED_ARENA(scratch);
    const struct cell_result *result = run->result;
    struct tally tally = result->tally;
    add_line(page, "\n### ", run->cell->name, ": ");
    buffer_format(page, "%s\n\n%s in %s", cell_state_names[result->state],
                  tally_text(&scratch, &tally), duration_text(&scratch, result->job.seconds));
    if (result->device)
        add_line(page, " on ", result->device, "");
    buffer_add_text(page, "\n\n");
    for (size_t i = 0; i < result->problems.count && i < MOST_ANNOTATIONS; i++) {
        const struct problem *problem = &result->problems.items[i];
        add_failure(run, page, blame_names[problem->blame], problem->message, NULL, problem->log,
                    arena_format(&scratch, "%s%s", run->options->repeat_before,
                                 run->options->repeat_after));
    }
    for (size_t i = 0; i < result->notes.count && i < MOST_ANNOTATIONS; i++)
        add_line(page, "<p>Note: ", result->notes.items[i], "</p>\n");
    if (result->comparison)
        add_comparison(page, result->comparison);
    size_t left_out = add_tests(run, page, TEST_FAILED, room);
    left_out += add_tests(run, page, TEST_FLAKY, room);
    if (left_out)
        buffer_format(page, "\n%zu more are in result.json.\n", left_out);
}

/* These files are a convenience, so one that cannot be written changes no verdict. */
static void append(struct run *run, const char *variable, const struct buffer *text)
{
    const char *path = getenv(variable);
    if (!path || !*path)
        return;
    SCOPED_DESCRIPTOR(file) = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || !descriptor_write(file, text->bytes, text->length))
        terminal_print(run->options->terminal, STYLE_DIM, "  note: cannot write %s\n", path);
}

static void write_files(struct run *run)
{
    const char *path = getenv("GITHUB_STEP_SUMMARY");
    struct stat earlier = {0};
    if (path)
        stat(path, &earlier);
    off_t room = LARGEST_SUMMARY - earlier.st_size;
    SCOPED_BUFFER(page);
    make_summary(run, &page, room > ROOM_FOR_THE_END ? (size_t)room - ROOM_FOR_THE_END : 0);
    if ((off_t)page.length <= room)
        append(run, "GITHUB_STEP_SUMMARY", &page);

    SCOPED_BUFFER(outputs);
    struct tally tally = run->result->tally;
    buffer_format(&outputs, "verdict=%s\n", cell_state_names[run->result->state]);
    for (int status = 0; status < TEST_STATUSES; status++)
        buffer_format(&outputs, "%s=%zu\n", test_status_names[status], tally.of[status]);
    append(run, "GITHUB_OUTPUT", &outputs);
}

void github_on_event(struct run *run, const struct event *event)
{
    if (event->type != EVENT_CELL_ENDED || !environment_is_github_actions() || run->options->list)
        return;
    annotate(run);
    write_files(run);
}
