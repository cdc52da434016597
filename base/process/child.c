#include "base/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/process/descendants.h"

enum {
    GRACE_SECONDS = 2, /* from SIGTERM to SIGKILL; GitHub allows a cancelled step 7.5 in all */
    UNWIND_SECONDS = 30,
    LATE_OUTPUT_SECONDS = 1, /* from its exit, for a `tee` that it has started */
    GIVE_UP_SECONDS = 10,    /* from SIGKILL to leaving it stuck in the kernel */
};

static void close_watch(struct watch *watch)
{
    loop_unwatch(watch);
    descriptor_close(&watch->descriptor);
}

static void keep_output(void *owner, const char *bytes, size_t length)
{
    struct child *child = owner;
    capture_add(&child->output, bytes, length);
}

static void pass_message(void *owner, const struct value *message)
{
    struct child *child = owner;
    child->on_message(child, message);
}

/* Reads once from a pipe that is ready, and returns the count. */
static ssize_t read_some(struct child *child)
{
    char chunk[1 << 16];
    ssize_t length = read(child->reading.descriptor, chunk, sizeof chunk);
    if (length <= 0)
        close_watch(&child->reading);
    else if (child->on_message)
        message_reader_add(&child->messages, chunk, (size_t)length);
    else if (child->on_output)
        child->on_output(child, chunk, (size_t)length);
    else
        keep_output(child, chunk, (size_t)length);
    return length;
}

static void finish(void *owner);

static void output_ready(void *owner)
{
    struct child *child = owner;
    if (read_some(child) <= 0 && child->draining)
        finish(child);
}

/* Takes what is in the pipe now. Its end may never come: a detached process can hold it open. */
static void drain(struct child *child)
{
    int waiting = 0;
    if (child->reading.active)
        ioctl(child->reading.descriptor, FIONREAD, &waiting);
    while (waiting > 0 && child->reading.active)
        waiting -= (int)read_some(child);
    if (child->on_message)
        message_reader_finish(&child->messages);
}

static void write_some(void *owner)
{
    struct child *child = owner;
    struct buffer *unsent = &child->unsent;
    ssize_t written =
        unsent->length ? write(child->writing.descriptor, unsent->bytes, unsent->length) : 0;
    if (written >= 0)
        buffer_drop_front(unsent, (size_t)written);
    else if (errno != EAGAIN)
        buffer_truncate(unsent, 0); /* the child has exited, and its status says why */

    if (unsent->length)
        loop_watch(child->loop, &child->writing);
    else if (child->input_ends)
        close_watch(&child->writing);
    else
        loop_unwatch(&child->writing);
}

static void finish(void *owner)
{
    struct child *child = owner;
    child->running = child->draining = false;
    child->ended = true;
    if (!child->leaves_services || child->stopping)
        child->leaked = kill(-child->exit.process, SIGKILL) == 0 && !child->stopping;

    drain(child);
    if (!child->leaves_services)
        close_watch(&child->reading);
    close_watch(&child->writing);
    loop_unwatch_exit(&child->exit);
    loop_cancel_timer(&child->deadline);
    loop_cancel_timer(&child->escalation);
    if (child->on_exit)
        child->on_exit(child);
}

static bool has_other_writers(const struct child *child)
{
    struct pollfd pipe = {child->reading.descriptor, POLLIN};
    return child->reading.active && poll(&pipe, 1, 0) >= 0 && !(pipe.revents & POLLHUP);
}

static void exited(void *owner, int wait_status)
{
    struct child *child = owner;
    child->wait_status = wait_status;
    if (child->stopping || !WIFEXITED(wait_status) || !has_other_writers(child)) {
        finish(child);
        return;
    }
    child->draining = true;
    loop_cancel_timer(&child->deadline);
    child->escalation.expired = finish;
    loop_set_timer(child->loop, &child->escalation, LATE_OUTPUT_SECONDS);
}

static void escalate(void *owner)
{
    struct child *child = owner;
    if (child->killed) {
        exited(child, SIGKILL);
        return;
    }
    child->killed = true;
    SCOPED_ARENA(scratch);
    struct os_processes below = descendants_list(&scratch, child->exit.process, NULL);
    kill(-child->exit.process, SIGKILL);
    kill(child->exit.process, SIGKILL);
    array_each (process, &below)
        kill(process->id, SIGKILL);
    loop_set_timer(child->loop, &child->escalation, GIVE_UP_SECONDS);
}

void child_stop(struct child *child)
{
    if (!child->running || child->stopping || child->draining)
        return;
    child->stopping = true;
    loop_cancel_timer(&child->deadline);
    kill(-child->exit.process, child->stop_signal ?: SIGTERM);
    kill(-child->exit.process, SIGCONT);
    /* A person who has pressed Ctrl-C can press it again. */
    bool may_unwind = child->stop_signal && child->loop->stop_signal == SIGINT &&
                      !environment_is_github_actions();
    loop_set_timer(child->loop, &child->escalation, may_unwind ? UNWIND_SECONDS : GRACE_SECONDS);
}

void child_kill(struct child *child)
{
    if (!child->running || child->killed || child->draining)
        return;
    child->stopping = true;
    loop_cancel_timer(&child->deadline);
    escalate(child);
}

/* Names the group's other processes, so that a slow compiler is not taken for a hung kernel. */
static void note_still_running(struct child *child)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(names);
    struct os_processes all = os_list_processes(&scratch);
    array_each (process, &all)
        if (process->group == child->exit.process && process->id != process->group &&
            process->id != child->main_process && !process->ended)
            buffer_join(&names, ", ", process->name);
    snprintf(child->still_running, sizeof child->still_running, "%s", buffer_text(&names));
}

static void deadline_passed(void *owner)
{
    struct child *child = owner;
    child->timed_out = true;
    if (!*child->still_running)
        note_still_running(child);
    (child->on_deadline ?: child_stop)(child);
}

void child_set_deadline(struct child *child, double seconds)
{
    if (child->running && !child->stopping && !child->draining)
        loop_set_timer(child->loop, &child->deadline, seconds);
}

void child_clear_timeout(struct child *child)
{
    child->timed_out = false;
    *child->still_running = '\0';
}

static const char *message_mark(void)
{
    static char mark[32];
    if (!*mark)
        snprintf(mark, sizeof mark, MESSAGE_MARK_START "%016llx", (unsigned long long)os_random());
    return mark;
}

static bool spawn_with_messages(struct child *child, struct command command, int output,
                                struct error *error)
{
    int input[2];
    if (!descriptor_pipe(input, error))
        return false;
    SCOPED_DESCRIPTOR(child_end) = input[0];
    child->writing.descriptor = input[1];
    fcntl(input[1], F_SETFL, O_NONBLOCK);
    child->messages = (struct message_reader){
        .mark = message_mark(), .output = keep_output, .message = pass_message, .owner = child};

    SCOPED_ARENA(scratch);
    struct environment environment = environment_copy(&scratch, command.environment);
    environment_set(&scratch, &environment, MESSAGE_MARK_VARIABLE, message_mark() + 1);
    command.environment = &environment;
    return spawn(&command, child_end, output, &child->exit.process, error);
}

bool child_start(struct loop *loop, struct child *child, const struct command *command,
                 struct error *error)
{
    int output[2];
    if (!descriptor_pipe(output, error))
        return false;
    SCOPED_DESCRIPTOR(child_end) = output[1];
    child->loop = loop;
    child->reading = (struct watch){output[0], POLLIN, output_ready, child};
    child->writing = (struct watch){-1, POLLOUT, write_some, child};
    child->exit = (struct exit_watch){.exited = exited, .owner = child};
    child->deadline = (struct timer){.expired = deadline_passed, .owner = child};
    child->escalation = (struct timer){.expired = escalate, .owner = child};

    child->running = child->on_message ? spawn_with_messages(child, *command, child_end, error)
                                       : spawn(command, -1, child_end, &child->exit.process, error);
    if (!child->running) {
        close_watch(&child->reading);
        close_watch(&child->writing);
        return false;
    }
    loop_watch(loop, &child->reading);
    loop_watch_exit(loop, &child->exit);
    return true;
}

void child_send(struct child *child, const struct value *request)
{
    if (!child->running || child->input_ends)
        return;
    json_add(&child->unsent, request, JSON_ONE_LINE);
    buffer_add_byte(&child->unsent, '\n');
    write_some(child);
}

void child_end_input(struct child *child)
{
    child->input_ends = true;
    if (child->running)
        write_some(child);
}

void child_apply_stop_requests(struct child *child)
{
    if (!child->running || !child->loop->stop_requests)
        return;
    child_stop(child);
    if (child->loop->stop_requests > 1)
        child_kill(child);
}

void child_wait(struct child *child)
{
    while (child->running) {
        child_apply_stop_requests(child);
        loop_step(child->loop);
    }
}

bool child_succeeded(const struct child *child)
{
    return child->ended && !child->stopping && child->wait_status == 0;
}

void child_release(struct child *child)
{
    if (child->reading.active)
        close_watch(&child->reading);
    capture_release(&child->output);
    buffer_release(&child->unsent);
}
