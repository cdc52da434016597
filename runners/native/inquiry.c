#include "runners/native/inquiry.h"

#include "base/os.h"
#include "runners/attempt.h"
#include "runners/shell.h"

enum { LARGEST_ANSWER = 256 << 20 };

static void keep_answer(struct child *child, const char *bytes, size_t length)
{
    struct inquiry *inquiry = child->owner;
    capture_add(&child->output, bytes, length);
    if (inquiry->answer && inquiry->answer->length < LARGEST_ANSWER)
        buffer_add(inquiry->answer, bytes, length);
}

static void start(struct suite_run *suite, struct inquiry *inquiry)
{
    struct error error;
    inquiry->child = (struct child){.owner = inquiry, .on_output = keep_answer};
    if (child_start(suite->run->loop, &inquiry->child, &inquiry->command, &error))
        child_set_deadline(&inquiry->child, suite->settings->compile_timeout);
    else
        inquiry->attempt = attempt_from_error(suite->run->arena, &error);
}

void inquiries_run(struct suite_run *suite, struct inquiry *inquiries, size_t count)
{
    struct run *run = suite->run;
    int most = os_processor_count();
    size_t started = 0;
    for (;;) {
        int running = 0;
        for (size_t i = 0; i < started; i++) {
            child_heed_stop_requests(&inquiries[i].child);
            running += inquiries[i].child.running;
        }
        if (running < most && started < count && !run_is_over(run))
            start(suite, &inquiries[started++]);
        else if (running)
            loop_step(run->loop);
        else
            break;
    }
    for (size_t i = 0; i < count; i++) {
        struct inquiry *inquiry = &inquiries[i];
        if (i >= started)
            inquiry->attempt.outcome = OUTCOME_INTERRUPTED;
        else if (inquiry->attempt.outcome == OUTCOME_PASSED)
            inquiry->attempt =
                shell_judge(run->arena, &inquiry->child, suite->settings->compile_timeout);
    }
}

void inquiry_close(struct suite_run *suite, struct inquiry *inquiry)
{
    attempt_complete(suite->run, &inquiry->attempt, inquiry->name, &inquiry->child.output,
                     inquiry->command.environment, false);
    child_release(&inquiry->child);
}
