#include "orchestrator/agent/agent.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/process/descendants.h"
#include "orchestrator/agent/preflight.h"
#include "orchestrator/agent/slot/cycle.h"
#include "orchestrator/agent/slot/gate.h"

struct slot_process {
    struct crew *crew;
    struct slot_plan *plan;
    struct exit_watch exit;
    struct timer restart;
};

struct crew {
    const struct agent *agent;
    struct layout layout;
    struct loop loop;
    int lifeline[2]; /* its end, whether this process closes it or dies, tells slots to finish */
    struct ARRAY_OF(struct slot_process) processes;
    struct os_processes inherited; /* children from before exec, which are not ours to end */
};

static _Noreturn void be_slot(struct crew *crew, const struct slot_plan *plan)
{
    const struct agent *agent = crew->agent;
    descriptor_close(&crew->lifeline[1]);
    struct slot slot = {.agent = agent, .layout = &crew->layout, .plan = plan};
    struct error error;
    if (!slot_open(&slot, crew->lifeline[0], &error)) {
        agent_log(agent, plan->number, STYLE_RED, "%s", error.message);
        exit((int)error.status);
    }
    if (slot.claimed)
        (agent->gate_label ? gate_keep : cycle_run)(&slot);
    slot_close(&slot);
    exit(STATUS_PASSED);
}

static void restart_later(struct slot_process *process)
{
    struct crew *crew = process->crew;
    loop_set_timer(&crew->loop, &process->restart, crew->agent->first_retry);
}

static void start_slot(void *owner)
{
    struct slot_process *process = owner;
    struct crew *crew = process->crew;
    if (crew->loop.stop_requests)
        return;

    /* Until the child has a loop of its own, its signals would be taken for this process's. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    process->exit.process = fork();
    if (process->exit.process == 0)
        be_slot(crew, process->plan);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (process->exit.process > 0) {
        loop_watch_exit(&crew->loop, &process->exit);
        return;
    }
    agent_log(crew->agent, process->plan->number, STYLE_RED, "cannot start a process");
    restart_later(process);
}

static struct os_processes running_slots(struct arena *arena, const struct crew *crew)
{
    struct os_processes running = {0};
    array_each (process, &crew->processes)
        if (process->exit.active)
            array_push(arena, &running, {.id = process->exit.process});
    return running;
}

/* What a dead slot was running has become this process's, and no other slot's has. */
static void slot_exited(void *owner, int wait_status)
{
    struct slot_process *process = owner;
    struct crew *crew = process->crew;
    SCOPED_ARENA(scratch);
    struct os_processes spared = running_slots(&scratch, crew);
    array_each (other, &crew->inherited)
        array_push(&scratch, &spared, *other);
    descendants_end(&scratch, &spared);

    if (wait_status)
        agent_log(crew->agent, process->plan->number, STYLE_RED, "its process ended: %s",
                  spawn_describe_end(&scratch, wait_status));
    restart_later(process);
}

/* False once every slot has ended. */
static bool stop_slots(struct crew *crew)
{
    SCOPED_ARENA(scratch);
    if (crew->lifeline[1] >= 0)
        agent_log(crew->agent, -1, STYLE_PLAIN,
                  "stopping once the running jobs have ended; a second signal ends them now");
    descriptor_close(&crew->lifeline[1]);
    struct os_processes running = running_slots(&scratch, crew);
    for (size_t i = 0; crew->loop.stop_requests > 1 && i < running.count; i++) {
        kill(running.items[i].id, SIGTERM);
        kill(running.items[i].id, SIGINT); /* two of a kind might arrive as one */
    }
    return running.count > 0;
}

bool agent_run(struct arena *arena, const struct agent *agent, struct error *error)
{
    umask(S_IWGRP | S_IWOTH);
    struct crew crew = {.agent = agent, .inherited = descendants_present(arena)};
    os_adopt_orphans();
    if (!loop_open(&crew.loop, error))
        return false;
    if (!preflight(arena, agent, &crew.loop, &crew.layout, error))
        return crew.loop.stop_requests > 0;
    if (!descriptor_pipe(crew.lifeline, error))
        return false;

    array_each (plan, &crew.layout.slots)
        array_push(arena, &crew.processes, {.crew = &crew, .plan = plan});
    array_each (process, &crew.processes) {
        process->exit = (struct exit_watch){.exited = slot_exited, .owner = process};
        process->restart = (struct timer){.expired = start_slot, .owner = process};
        start_slot(process);
    }
    while (!crew.loop.stop_requests || stop_slots(&crew))
        loop_step(&crew.loop);
    agent_log(agent, -1, STYLE_PLAIN, "stopped");
    return true;
}
