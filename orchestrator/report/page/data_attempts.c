/* What the page has of single tests in single runs: times, attempts and logs. */
#include "orchestrator/report/page/data.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/unicode.h"
#include "orchestrator/history/test_details.h"

enum { SHORT_MESSAGE = 100, MOST_MESSAGES = 1 << 26, FINDINGS_WITH_LOGS = 20 };

static void add_times_of(const struct timeline *timeline, const struct track *track, ptrdiff_t run,
                         struct buffer *page)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    size_t count = timeline->archive->tests.count;
    double *seconds = arena_new_array(&scratch, double, count);
    char *marks = arena_allocate(&scratch, count);
    bool known = false;
    array_each (part, &track->squares[run].parts)
        known |= archive_times(timeline->archive, *part, seconds);
    if (!known)
        return;
    square_read_marks(timeline, &track->squares[run], marks);
    for (size_t test = WHOLE_CELL + 1; test < count; test++)
        if (mark_is_verdict(marks[test]))
            test_times_encode(&text, seconds[test]);
    data_start_item(page);
    buffer_format(page, "[%td,%zu,", run, track->index);
    data_add_text(page, buffer_text(&text));
    buffer_add_text(page, "]");
}

void data_add_times(const struct timeline *timeline, ptrdiff_t oldest, struct buffer *page)
{
    buffer_add_text(page, ",\n\"times\": [");
    for (ptrdiff_t run = timeline->last; run >= MAX(oldest, timeline->recent); run--)
        array_each (track, &timeline->tracks)
            if (page->length < END_OF_TIMES)
                add_times_of(timeline, *track, run, page);
    buffer_add_text(page, "]");
}

struct wanted_log {
    int64_t row;
    ptrdiff_t run;
    size_t turn; /* squares take turns, so that one with thousands leaves room for the others */
};

struct writer {
    const struct timeline *timeline;
    struct buffer *page;
    struct buffer written; /* a flag for each message that is on the page */
    struct arena arena;
    struct ARRAY_OF(struct wanted_log) logs;
};

static bool is_new_message(struct writer *writer, int64_t row)
{
    if (row < 0 || row > MOST_MESSAGES)
        return true;
    while (writer->written.length <= (size_t)row)
        buffer_add(&writer->written, (char[4096]){0}, 4096);
    bool is_new = !writer->written.bytes[row];
    writer->written.bytes[row] = true;
    return is_new;
}

/* As [test, outcome, seconds, message's number, log's number], and the message if it is new. */
static void add_attempt(struct writer *writer, const struct past_attempt *attempt, bool shorten)
{
    SCOPED_ARENA(scratch);
    struct buffer *page = writer->page;
    double seconds = attempt->seconds >= 0 && attempt->seconds < 1e9 ? attempt->seconds : 0;
    data_start_item(page);
    buffer_format(page, "[%zu,%d,%.3g,%lld,%lld", attempt->test, attempt->outcome, seconds,
                  (long long)attempt->message_row, (long long)attempt->log);
    if (is_new_message(writer, attempt->message_row)) {
        const char *message = attempt->message;
        size_t length = shorten ? unicode_fit(message, SHORT_MESSAGE) : strlen(message);
        buffer_add_byte(page, ',');
        data_add_text(page, arena_format(&scratch, "%.*s%s", (int)length, message,
                                         message[length] ? "..." : ""));
    }
    buffer_add_byte(page, ']');
}

/* Adds up to `room` bytes of the square's attempts, and shortens their messages if need be. */
static void add_square(struct writer *writer, const struct track *track, ptrdiff_t run, size_t room)
{
    SCOPED_ARENA(scratch);
    struct buffer *page = writer->page;
    struct past_attempts attempts = {0};
    array_each (part, &track->squares[run].parts)
        archive_all_attempts(writer->timeline->archive, &scratch, *part, &attempts);
    if (!attempts.count)
        return;
    size_t end = page->length + room, size = 0, turn = 0;
    array_each (attempt, &attempts)
        size += strlen(attempt->message);
    data_start_item(page);
    buffer_format(page, "[%td,%zu,[", run, track->index);
    array_each (attempt, &attempts) {
        bool again = attempt > attempts.items && attempt[-1].test == attempt->test;
        if (!again && page->length > end)
            break;
        add_attempt(writer, attempt, size > room);
        if (attempt->log)
            array_push(
                &writer->arena, &writer->logs,
                {attempt->log, run, again && attempt->test ? attempts.count + turn : turn++});
    }
    buffer_add_text(page, "]]");
}

static bool has_failures(const struct square *square)
{
    return square->worst && square->worst->state != CELL_PASSED;
}

/* With `urgent`, adds the attempts of recent runs and of red squares; otherwise the rest. */
static void add_run(struct writer *writer, ptrdiff_t run, bool urgent)
{
    const struct timeline *timeline = writer->timeline;
    size_t red = 0;
    array_each (track, &timeline->tracks)
        red += has_failures(&(*track)->squares[run]);
    array_each (track, &timeline->tracks) {
        const struct square *square = &(*track)->squares[run];
        if (writer->page->length < END_OF_ATTEMPTS &&
            urgent == (run >= timeline->recent || has_failures(square)))
            add_square(writer, *track, run, (END_OF_ATTEMPTS - writer->page->length) / MAX(red, 1));
        red -= has_failures(square);
    }
}

static int compare_logs(const void *a, const void *b)
{
    const struct wanted_log *left = a;
    const struct wanted_log *right = b;
    if (left->run != right->run)
        return left->run > right->run ? -1 : 1;
    return (left->turn > right->turn) - (left->turn < right->turn);
}

static void add_log(struct archive *archive, int64_t row, struct buffer *page)
{
    SCOPED_ARENA(scratch);
    struct past_log log =
        page->length < END_OF_LOGS ? archive_log(archive, &scratch, row) : (struct past_log){0};
    if (!log.text)
        return;
    data_start_item(page);
    buffer_format(page, "[%lld,", (long long)row);
    data_add_text(page, log.text);
    buffer_add_byte(page, ',');
    data_add_text(page, log.path ?: "");
    buffer_add_byte(page, ']');
}

/* The logs that findings link to come first, however old they are. */
static void prioritise_logs(struct writer *writer, const struct section *section)
{
    const struct timeline *timeline = writer->timeline;
    for (size_t i = 0;
         section->tone != TONE_PLAIN && i < MIN(section->findings.count, FINDINGS_WITH_LOGS); i++) {
        const struct link *link = &section->findings.items[i]->link;
        if (!link->track)
            continue;
        struct past_attempts attempts =
            square_attempts(timeline, &writer->arena, &link->track->squares[link->run], link->test);
        array_each (attempt, &attempts)
            array_each (log, &writer->logs)
                if (log->row == attempt->log)
                    log->run = timeline->last + 1;
    }
}

void data_add_attempts(const struct report *report, ptrdiff_t oldest, struct buffer *page)
{
    struct writer writer = {&report->timeline, page};
    buffer_add_text(page, ",\n\"outcomes\": [");
    for (const char *const *name = outcome_names; *name; name++)
        data_add_item(page, value_string(&writer.arena, *name));
    buffer_add_text(page, "],\n\"attempts\": [");
    for (int urgent = 1; urgent >= 0; urgent--)
        for (ptrdiff_t run = report->timeline.last; run >= oldest; run--)
            add_run(&writer, run, urgent);

    buffer_add_text(page, "],\n\"logs\": [");
    array_each (section, &report->sections)
        prioritise_logs(&writer, *section);
    if (writer.logs.count)
        qsort(writer.logs.items, writer.logs.count, sizeof *writer.logs.items, compare_logs);
    array_each (log, &writer.logs)
        add_log(report->timeline.archive, log->row, page);
    buffer_add_text(page, "]");
    buffer_release(&writer.written);
    arena_release(&writer.arena);
}
