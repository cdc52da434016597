#include "base/process/descendants.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* A process that is stuck in a driver ignores SIGKILL, perhaps for ever. */
enum { LONGEST_WAIT_SECONDS = 5 };

static bool contains(const struct os_processes *processes, pid_t id)
{
    for (size_t i = 0; processes && i < processes->count; i++)
        if (processes->items[i].id == id)
            return true;
    return false;
}

struct os_processes descendants_list(struct arena *arena, pid_t root,
                                     const struct os_processes *kept)
{
    struct os_processes all = os_list_processes(arena);
    struct os_processes found = {0};
    for (size_t next = 0; next <= found.count; next++) {
        pid_t parent = next ? found.items[next - 1].id : root;
        array_each (process, &all)
            if (process->parent == parent && !contains(kept, process->id))
                array_push(arena, &found, *process);
    }
    return found;
}

/* Lets the usual run, which leaves nothing behind, skip reading the process table. */
static bool has_children(void)
{
    siginfo_t information;
    return waitid(P_ALL, 0, &information, WEXITED | WNOHANG | WNOWAIT) == 0;
}

struct os_processes descendants_snapshot(struct arena *arena)
{
    return has_children() ? descendants_list(arena, getpid(), NULL) : (struct os_processes){0};
}

struct os_processes descendants_kill(struct arena *arena, const struct os_processes *kept)
{
    struct os_processes ended = {0};
    double give_up = clock_now() + LONGEST_WAIT_SECONDS;
    /* Repeated, as a process may fork between the listing and the signal. */
    for (bool waiting = true; waiting && has_children() && clock_now() < give_up;) {
        SCOPED_ARENA(scratch);
        struct os_processes left = descendants_list(&scratch, getpid(), kept);
        waiting = false;
        array_each (process, &left) {
            if (kill(process->id, SIGKILL) != 0)
                continue;
            waiting = true;
            waitpid(process->id, NULL, WNOHANG);
            if (!process->ended && !contains(&ended, process->id))
                array_push(arena, &ended,
                           {.id = process->id, .name = arena_string(arena, process->name)});
        }
        if (waiting)
            poll(NULL, 0, 1);
    }
    return ended;
}

void descendants_kill_marked(const char *entry)
{
    SCOPED_ARENA(arena);
    struct os_processes marked = {0};
    double stop_asking = clock_now() + 1;
    double give_up = clock_now() + LONGEST_WAIT_SECONDS;
    for (bool waiting = true; waiting && has_children() && clock_now() < give_up;) {
        SCOPED_ARENA(scratch);
        struct os_processes left = descendants_list(&scratch, getpid(), NULL);
        waiting = false;
        array_each (process, &left) {
            if (process->ended)
                continue;
            enum os_variable mark =
                contains(&marked, process->id) || contains(&marked, process->parent)
                    ? OS_VARIABLE_PRESENT
                    : os_find_variable(process->id, entry);
            /* A process with no variables is in an exec, or is dying and still holds its files. */
            waiting = waiting || (mark == OS_NO_VARIABLES && clock_now() < stop_asking);
            if (mark != OS_VARIABLE_PRESENT)
                continue;
            if (!contains(&marked, process->id))
                array_push(&arena, &marked, {.id = process->id});
            waiting = kill(process->id, SIGKILL) == 0 || waiting;
        }
        if (waiting)
            poll(NULL, 0, 1);
    }
}
