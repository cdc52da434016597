#include "runners/engine/helper.h"

#include <sys/param.h>

#include "base/os.h"
#include "base/text.h"
#include "runners/engine/shell.h"

enum { LARGEST_ANSWER = 256 << 20, OUTPUT_KEPT = 1 << 10 };

void helper_report(enum outcome outcome, const char *message)
{
    SCOPED_ARENA(scratch);
    struct value *report = value_map(&scratch);
    value_put_text(&scratch, report, "outcome", outcome_names[outcome]);
    value_put_text(&scratch, report, "message", message);
    message_send(report);
}

int helper_reported_outcome(const struct value *message)
{
    return text_index(value_get_text(message, "outcome", ""), outcome_names);
}

static void on_message(struct child *child, const struct value *message)
{
    struct helper *helper = child->owner;
    int outcome = helper_reported_outcome(message);
    if (outcome < 0) {
        helper->on_message(helper, message);
        return;
    }
    const char *text = value_get_text(message, "message", NULL);
    helper->reported = true;
    helper->attempt = (struct attempt){
        outcome, .message = text ? arena_string(helper->suite->arena, text) : NULL};
}

static void keep_answer(struct child *child, const char *bytes, size_t length)
{
    struct helper *helper = child->owner;
    capture_add(&child->output, bytes, length);
    if (helper->answer && helper->answer->length < LARGEST_ANSWER)
        buffer_add(helper->answer, bytes, length);
}

static struct attempt judge(struct helper *helper)
{
    struct arena *arena = helper->suite->arena;
    struct pool_task *task = &helper->task;
    if (task->failure)
        return attempt_from_error(arena, task->failure);
    if (helper->reported && !task->child.stopping)
        return helper->attempt;
    struct attempt attempt = shell_judge(arena, &task->child, task->timeout);
    if (!helper->own_command)
        return attempt;
    if (outcome_is_clean(attempt.outcome))
        attempt = (struct attempt){OUTCOME_FAILED, .message = "it exited before it was done"};
    if (attempt.message)
        attempt.message = arena_format(arena, "preparing %s: %s", helper->name, attempt.message);
    return attempt;
}

static void ended(struct pool_task *task)
{
    struct helper *helper = task->child.owner;
    const struct buffer *head = &task->child.output.head;
    helper->output =
        arena_copy(helper->suite->arena, buffer_text(head), MIN(head->length, OUTPUT_KEPT));
    helper->attempt = judge(helper);
    helper->attempt.seconds = task->seconds;
    suite_complete(helper->suite, &helper->attempt, helper->name, &task->child.output);
}

static bool prepare_own_command(struct arena *arena, struct helper *helper, struct error *error)
{
    struct suite_run *suite = helper->suite;
    struct strings words = {0};
    array_push(arena, &words, os_program());
    array_push(arena, &words, helper->own_command);
    struct environment *environment = arena_new(arena, struct environment);
    *environment = environment_copy(arena, &suite->environment);
    const char *folder = suite_make_folder(suite, arena, error);
    environment_set(arena, environment, "TMPDIR", folder);
    helper->task.command = (struct command){words.items, environment, suite->suite->folder};
    helper->task.child.on_message = on_message;
    return folder != NULL;
}

void helpers_run(struct suite_run *suite, const struct helpers *helpers)
{
    SCOPED_ARENA(scratch);
    struct pool_tasks tasks = {0};
    array_each (each, helpers) {
        struct helper *helper = *each;
        struct error error;
        helper->suite = suite;
        helper->output = "";
        helper->attempt = (struct attempt){OUTCOME_INTERRUPTED};
        helper->task = (struct pool_task){helper->command, helper->request,
                                          suite->settings->compile_timeout, ended,
                                          .child = {.owner = helper,
                                                    .on_output = keep_answer,
                                                    .leaves_services = helper->is_part_of_suite}};
        if (helper->own_command && !prepare_own_command(&scratch, helper, &error))
            helper->attempt = attempt_from_error(suite->arena, &error);
        else if (helper->is_part_of_suite || !suite_is_over(suite))
            array_push(&scratch, &tasks, &helper->task);
    }
    pool_run(suite_loop(suite), &tasks, os_processor_count());
}

void helpers_run_one(struct suite_run *suite, struct helper *helper)
{
    helpers_run(suite, &(struct helpers){&helper, 1});
}

bool helper_check(const struct helper *helper, struct error *error)
{
    const struct attempt *attempt = &helper->attempt;
    if (attempt->outcome == OUTCOME_PASSED)
        return true;
    SCOPED_ARENA(scratch);
    const char *said = text_single_spaced(&scratch, helper->output, " \r\n");
    return error_set(error, attempt->outcome == OUTCOME_MACHINE ? STATUS_MACHINE : STATUS_FAILED,
                     "asking %s for its tests: %s%s%.500s", helper->name, attempt_reason(attempt),
                     *said ? ": " : "", said);
}
