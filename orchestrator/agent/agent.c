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
    struct service *service;
    struct slot_plan *plan;
    struct exit_watch exit;
    struct timer restart;
};

struct service {
    const struct agent *agent;
    struct layout layout;
    struct loop loop;
    int lifeline[2]; /* slots finish when it closes, also if this process dies */
    struct ARRAY_OF(struct slot_process) processes;
    struct os_processes inherited; /* children from before exec, which are not ours to end */
};

static _Noreturn void run_slot(struct service *service, const struct slot_plan *plan)
{
    const struct agent *agent = service->agent;
    descriptor_close(&service->lifeline[1]);
    struct slot slot = {.agent = agent, .layout = &service->layout, .plan = plan};
    struct error error;
    if (!slot_open(&slot, service->lifeline[0], &error)) {
        agent_log(agent, plan->number, STYLE_RED, "%s", error.message);
        exit((int)error.status);
    }
    if (slot.claimed)
        (agent->gate_label ? gate_run : cycle_run)(&slot);
    slot_close(&slot);
    exit(STATUS_PASSED);
}

static void restart_later(struct slot_process *process)
{
    struct service *service = process->service;
    loop_set_timer(&service->loop, &process->restart, service->agent->first_retry);
}

static void start_slot(void *owner)
{
    struct slot_process *process = owner;
    struct service *service = process->service;
    if (service->loop.stop_requests)
        return;

    /* Until the child opens its own loop, its signals would arrive on this process's pipe. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    process->exit.process = fork();
    if (process->exit.process == 0)
        run_slot(service, process->plan);
    sigprocmask(SIG_SETMASK, &before, NULL);

    if (process->exit.process > 0) {
        loop_watch_exit(&service->loop, &process->exit);
        return;
    }
    agent_log(service->agent, process->plan->number, STYLE_RED, "cannot start a process");
    restart_later(process);
}

static struct os_processes running_slots(struct arena *arena, const struct service *service)
{
    struct os_processes running = {0};
    array_each (process, &service->processes)
        if (process->exit.active)
            array_push(arena, &running, {.id = process->exit.process});
    return running;
}

/* This process has adopted the dead slot's descendants, so it ends them. */
static void slot_exited(void *owner, int wait_status)
{
    struct slot_process *process = owner;
    struct service *service = process->service;
    SCOPED_ARENA(scratch);
    struct os_processes spared = running_slots(&scratch, service);
    array_each (other, &service->inherited)
        array_push(&scratch, &spared, *other);
    descendants_kill(&scratch, &spared);

    if (wait_status)
        agent_log(service->agent, process->plan->number, STYLE_RED, "its process ended: %s",
                  spawn_describe_exit(&scratch, wait_status));
    restart_later(process);
}

/* False once every slot has ended. */
static bool stop_slots(struct service *service)
{
    SCOPED_ARENA(scratch);
    if (service->lifeline[1] >= 0)
        agent_log(service->agent, -1, STYLE_PLAIN,
                  "stopping once the running jobs have ended; a second signal ends them now");
    descriptor_close(&service->lifeline[1]);
    struct os_processes running = running_slots(&scratch, service);
    for (size_t i = 0; service->loop.stop_requests > 1 && i < running.count; i++) {
        kill(running.items[i].id, SIGTERM);
        kill(running.items[i].id, SIGINT); /* two of a kind might arrive as one */
    }
    return running.count > 0;
}

bool agent_run(struct arena *arena, const struct agent *agent, struct error *error)
{
    umask(S_IWGRP | S_IWOTH);
    struct service service = {.agent = agent, .inherited = descendants_snapshot(arena)};
    os_adopt_orphans();
    if (!loop_open(&service.loop, error))
        return false;
    if (!preflight(arena, agent, &service.loop, &service.layout, error))
        return service.loop.stop_requests > 0;
    if (!descriptor_pipe(service.lifeline, error))
        return false;

    array_each (plan, &service.layout.slots)
        array_push(arena, &service.processes, {.service = &service, .plan = plan});
    array_each (process, &service.processes) {
        process->exit = (struct exit_watch){.exited = slot_exited, .owner = process};
        process->restart = (struct timer){.expired = start_slot, .owner = process};
        start_slot(process);
    }
    while (!service.loop.stop_requests || stop_slots(&service))
        loop_step(&service.loop);
    agent_log(agent, -1, STYLE_PLAIN, "stopped");
    return true;
}
