#include "runners/output/progress.h"

#include "base/clock.h"
#include "base/unicode.h"

#define SCREEN_SECONDS 0.1
#define LOG_SECONDS 30.0

static void set_tick(struct progress *progress)
{
    struct run *run = progress->run;
    loop_set_timer(run->loop, &progress->tick,
                   run->options->terminal->live ? SCREEN_SECONDS : LOG_SECONDS);
}

static void show(void *owner)
{
    struct progress *progress = owner;
    struct run *run = progress->run;
    struct terminal *terminal = run->options->terminal;
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(line);
    buffer_format(&line, "  [%s] ", duration_text(&scratch, clock_now() - run->started));

    struct tally tally = run->result->tally;
    size_t done = run->result->tests.count - tally.of[TEST_NOT_RUN];
    tally.of[TEST_NOT_RUN] = 0;
    if (run->result->tests.count)
        buffer_format(&line, "%zu/%zu%s%s; ", done, run->result->tests.count, done ? ": " : "",
                      done ? tally_text(&scratch, &tally) : "");
    if (!progress->running.count)
        buffer_add_text(&line, progress->activity);
    array_each (test, &progress->running)
        buffer_format(&line, "%s%s", test == progress->running.items ? "running " : ", ",
                      (*test)->id);

    if (terminal->live)
        terminal_show_progress(terminal, line.bytes);
    else
        terminal_print(terminal, STYLE_PLAIN, "%.*s\n",
                       (int)unicode_fit(line.bytes, 2 * terminal_width(terminal)), line.bytes);
    set_tick(progress);
}

void progress_start(struct progress *progress, struct run *run)
{
    *progress = (struct progress){
        .run = run,
        .tick = {.expired = show, .owner = progress},
        .activity = "checking the devices",
    };
    set_tick(progress);
}

static void remove_running(struct progress *progress, const struct test *test)
{
    size_t kept = 0;
    array_each (other, &progress->running)
        if (*other != test)
            progress->running.items[kept++] = *other;
    progress->running.count = kept;
}

void progress_on_event(struct progress *progress, const struct event *event)
{
    struct arena *arena = progress->run->arena;
    if (event->type == EVENT_STEP_STARTED)
        progress->activity = arena_format(arena, "%s: %s", event->phase, event->name);
    else if (event->type == EVENT_SUITE_STARTED)
        progress->activity = arena_format(arena, "preparing %s", event->name);
    else if (event->type == EVENT_SUITE_LISTED)
        progress->activity = "waiting for a worker";
    else if (event->test)
        remove_running(progress, event->test); /* a cancelled attempt has no end event */
    if (event->type == EVENT_ATTEMPT_STARTED)
        array_push(arena, &progress->running, event->test);
}

void progress_stop(struct progress *progress)
{
    loop_cancel_timer(&progress->tick);
}
