#include "device/cpu/grid.h"

#include <signal.h>

#include "base/path.h"
#include "base/text.h"
#include "device/cpu/abi.h"
#include "device/cpu/fiber.h"
#include "device/cpu/shared_memory.h"

enum { MOST_THREADS = 1024, MOST_WARPS = MOST_THREADS / GRIDCI_WARP_SIZE };

struct thread {
    enum { READY, AT_BARRIER, AT_WARP_SYNC, DONE } state;
    struct fiber *fiber;
    struct gridci_index index;
    unsigned mask; /* of the warp operation that it waits in */
    struct gridci_warp_values exchange;
};

struct warp {
    unsigned alive;
    unsigned waiting;
    unsigned long long offered[GRIDCI_WARP_SIZE];
};

struct block {
    const struct launch *launch;
    struct gridci_machine *machine;
    bool (*yield_stream)(void);
    struct error *error;
    bool failed;
    bool spinning; /* a thread has yielded, perhaps to wait for another stream */

    struct fiber_context scheduler;
    struct thread *running;
    struct thread threads[MOST_THREADS];
    struct warp warps[MOST_WARPS];
    unsigned size, done;
    struct {
        unsigned waiting, votes, result;
        const char *file;
        int line;
    } barrier;
};

/* Global, because callbacks from kernels and signal handlers get no context argument. */
static struct block block_of_stream[MOST_STREAMS], *block = block_of_stream;

static void yield(void)
{
    fiber_switch(&block->running->fiber->context, &block->scheduler);
}

static void spin(void)
{
    block->spinning = true;
    yield();
}

static void stop(enum gridci_stop why, const char *what)
{
    struct gridci_index thread = block->machine->thread;
    struct gridci_index where = block->machine->block;
    if (why == GRIDCI_STOP_UNSUPPORTED)
        device_error(block->error, CAUSE_UNSUPPORTED, "cpu cannot run %s", what);
    else if (why == GRIDCI_STOP_REFUSED)
        device_error(block->error, CAUSE_OTHER, "the launch was refused: %s", what);
    else
        device_error(block->error, CAUSE_FAULT, "%s in thread (%u, %u, %u) of block (%u, %u, %u)",
                     what, thread.x, thread.y, thread.z, where.x, where.y, where.z);
    block->failed = true;
    yield();
}

static void misaligned(const void *address)
{
    if (block->running && !fiber_holds(block->running->fiber, address))
        stop(GRIDCI_STOP_FAULT, "a misaligned address");
}

/* Never returns to the kernel. A kernel holds no lock of the C library's unless it prints. */
static void on_fault(int number)
{
    if (!block->running)
        signal(number, SIG_DFL); /* the test's own code: it faults again, and is a plain crash */
    else if (number == SIGFPE)
        stop(GRIDCI_STOP_FAULT, "an integer division by zero");
    else
        stop(GRIDCI_STOP_FAULT, number == SIGILL ? "an illegal instruction" : "an illegal address");
    raise(number);
}

static void catch_faults(void)
{
    static char stack[256 << 10];
    static _Thread_local bool caught;
    if (caught)
        return;
    caught = true;
    stack_t present;
    if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_ONSTACK | SA_NODEFER};
    for (const int *number = (const int[]){SIGSEGV, SIGBUS, SIGILL, SIGFPE, 0}; *number; number++)
        sigaction(*number, &action, NULL);
}

/* As on a GPU, a thread that has returned counts as having arrived. */
static void try_barrier(void)
{
    if (!block->barrier.waiting || block->barrier.waiting + block->done < block->size)
        return;
    block->barrier.result = block->barrier.votes;
    block->barrier.waiting = block->barrier.votes = 0;
    for (unsigned i = 0; i < block->size; i++)
        if (block->threads[i].state == AT_BARRIER)
            block->threads[i].state = READY;
}

static unsigned barrier(int predicate, const char *file, int line)
{
    if (block->barrier.waiting &&
        (line != block->barrier.line ||
         (file != block->barrier.file && !text_equal(file, block->barrier.file)))) {
        struct gridci_index where = block->machine->block;
        device_error(
            block->error, CAUSE_OTHER,
            "the threads of block (%u, %u, %u) wait at different barriers, %s:%d and %s:%d",
            where.x, where.y, where.z, path_to_display(block->barrier.file), block->barrier.line,
            path_to_display(file), line);
        block->failed = true;
    }
    block->running->state = AT_BARRIER;
    block->barrier.votes += predicate != 0;
    block->barrier.file = file;
    block->barrier.line = line;
    block->barrier.waiting++;
    try_barrier();
    yield();
    return block->barrier.result;
}

/* Completes a warp operation if every live lane in `mask` has arrived. */
static bool try_warp_sync(size_t number, unsigned mask)
{
    struct warp *warp = &block->warps[number];
    struct thread *lanes = &block->threads[number * GRIDCI_WARP_SIZE];
    if (mask & warp->alive & ~warp->waiting)
        return false;
    struct gridci_warp_values exchange = {0};
    for (unsigned lane = 0; lane < GRIDCI_WARP_SIZE; lane++) {
        if (warp->waiting >> lane & 1 && lanes[lane].mask == mask) {
            exchange.present |= 1U << lane;
            exchange.values[lane] = warp->offered[lane];
        }
    }
    if (mask & warp->alive & ~exchange.present)
        return false;

    warp->waiting &= ~exchange.present;
    for (unsigned lane = 0; lane < GRIDCI_WARP_SIZE; lane++) {
        if (exchange.present >> lane & 1) {
            lanes[lane].exchange = exchange;
            lanes[lane].state = READY;
        }
    }
    return true;
}

static const struct gridci_warp_values *warp_sync(unsigned mask, unsigned long long value)
{
    struct thread *thread = block->running;
    size_t number = (size_t)(thread - block->threads) / GRIDCI_WARP_SIZE;
    unsigned lane = block->machine->lane;
    if (mask && !(mask >> lane & 1))
        stop(GRIDCI_STOP_FAULT, "a warp operation whose mask leaves out its own lane");
    thread->state = AT_WARP_SYNC;
    thread->mask = mask;
    block->warps[number].waiting |= 1U << lane;
    block->warps[number].offered[lane] = value;
    if (mask)
        try_warp_sync(number, mask);
    yield();
    return &thread->exchange;
}

/* When no thread can run: completes the warp operations whose missing lanes have returned. */
static bool finish_stalled_warp_syncs(void)
{
    bool finished = false;
    for (unsigned i = 0; i < block->size; i++)
        if (block->threads[i].state == AT_WARP_SYNC)
            finished |= try_warp_sync(i / GRIDCI_WARP_SIZE, block->threads[i].mask);
    return finished;
}

static void thread_main(void)
{
    ((void (*)(void **))block->launch->kernel->function)(block->launch->arguments);
    block->running->state = DONE;
    yield();
}

static bool resume(unsigned number)
{
    struct thread *thread = &block->threads[number];
    if (!thread->fiber && !(thread->fiber = fiber_new(thread_main)))
        return error_system(block->error, "cannot make a stack for a kernel's thread");
    block->machine->thread = thread->index;
    block->machine->lane = number % GRIDCI_WARP_SIZE;
    block->running = thread;
    fiber_switch(&block->scheduler, &thread->fiber->context);
    block->running = NULL;

    if (thread->state == DONE) {
        fiber_free(thread->fiber);
        thread->fiber = NULL;
        block->warps[number / GRIDCI_WARP_SIZE].alive &= ~(1U << number % GRIDCI_WARP_SIZE);
        block->done++;
        try_barrier();
    }
    return !block->failed;
}

static bool report_deadlock(void)
{
    struct gridci_index where = block->machine->block;
    return device_error(
        block->error, CAUSE_OTHER,
        "a warp operation in block (%u, %u, %u) waits for lanes of its mask that never come",
        where.x, where.y, where.z);
}

/* Odd orders run backwards, and each pair starts at another thread, to expose races. */
static unsigned thread_in_turn(unsigned turn)
{
    enum { STRIDE = 37 };
    unsigned order = block->launch->order;
    unsigned number = order < 2 ? turn : (turn + order / 2 * STRIDE) % block->size;
    return order % 2 ? block->size - 1 - number : number;
}

static bool let_other_streams_run(void)
{
    struct block *own = block;
    struct gridci_machine registers = *own->machine;
    bool can_continue = own->yield_stream();
    block = own;
    *own->machine = registers;
    own->spinning = false;
    return can_continue;
}

static bool run_block(void)
{
    block->done = block->barrier.waiting = block->barrier.votes = 0;
    for (unsigned i = 0; i < MOST_WARPS; i++)
        block->warps[i].alive = block->warps[i].waiting = 0;
    for (unsigned i = 0; i < block->size; i++) {
        block->threads[i].state = READY;
        block->warps[i / GRIDCI_WARP_SIZE].alive |= 1U << i % GRIDCI_WARP_SIZE;
    }

    while (block->done < block->size) {
        bool moved = false;
        for (unsigned turn = 0; turn < block->size; turn++) {
            unsigned i = thread_in_turn(turn);
            if (block->threads[i].state != READY)
                continue;
            moved = true;
            if (!resume(i))
                return false;
        }
        if (!moved && !finish_stalled_warp_syncs())
            return report_deadlock();
        if (block->spinning && block->yield_stream && !let_other_streams_run())
            return false;
    }
    return true;
}

static struct gridci_index index_within(uint64_t number, const unsigned size[3])
{
    return (struct gridci_index){(unsigned)(number % size[0]),
                                 (unsigned)(number / size[0] % size[1]),
                                 (unsigned)(number / size[0] / size[1])};
}

/* CUDA's own limits, so that a launch which passes here is not refused there. */
static bool check_shape(const struct launch *launch, struct error *error)
{
    const unsigned *size = launch->block;
    if ((double)size[0] * size[1] * size[2] > MOST_THREADS || size[2] > 64)
        return device_error(error, CAUSE_OTHER, "a block has at most %d threads, 64 of them in z",
                            MOST_THREADS);
    if (launch->grid[0] > INT32_MAX || launch->grid[1] > UINT16_MAX || launch->grid[2] > UINT16_MAX)
        return device_error(error, CAUSE_OTHER,
                            "a grid has at most 2^31 - 1 blocks in x, and "
                            "65535 in y and in z");
    return launch->shared <= GRIDCI_MOST_SHARED ||
           device_error(error, CAUSE_OTHER, "a block has at most %d bytes of shared memory",
                        GRIDCI_MOST_SHARED);
}

bool grid_launch(const struct launch *launch, bool (*yield_stream)(void), struct error *error)
{
    void *shared =
        check_shape(launch, error)
            ? shared_memory_resize(yield_stream ? launch->stream + 1 : 0, launch->shared, error)
            : NULL;
    if (!shared)
        return false;
    catch_faults();
    const unsigned *grid = launch->grid;
    const unsigned *size = launch->block;
    block = &block_of_stream[launch->stream];
    block->machine = launch->kernel->module;
    *block->machine = (struct gridci_machine){
        .block_size = {size[0], size[1], size[2]},
        .grid_size = {grid[0], grid[1], grid[2]},
        .shared = shared,
        .misaligned = misaligned,
        .barrier = barrier,
        .warp_sync = warp_sync,
        .yield = spin,
        .stop = stop,
    };
    block->launch = launch;
    block->yield_stream = yield_stream;
    block->error = error;
    block->failed = false;
    block->size = size[0] * size[1] * size[2];
    for (unsigned i = 0; i < block->size; i++)
        block->threads[i].index = index_within(i, size);

    bool ran = true;
    for (uint64_t i = 0; ran && i < (uint64_t)grid[0] * grid[1] * grid[2]; i++) {
        block->machine->block = index_within(i, grid);
        ran = run_block();
    }
    for (struct thread *thread = block->threads; thread < block->threads + block->size; thread++) {
        if (thread->fiber)
            fiber_free(thread->fiber);
        thread->fiber = NULL;
    }
    return ran;
}
