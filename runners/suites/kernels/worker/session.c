#include "runners/suites/kernels/worker/session.h"

#include "base/text.h"
#include "runners/suites/kernels/architecture.h"
#include "runners/suites/kernels/worker/benchmark.h"
#include "runners/suites/kernels/worker/regions.h"
#include "runners/suites/kernels/worker/variables.h"

struct session session;

void session_end(enum outcome outcome, const char *message)
{
    session.outcome = outcome;
    session.message = message;
    longjmp(session.escape, 1);
}

static _Noreturn void end_at(struct call_site site, enum outcome outcome, const char *message)
{
    session.failed_at = site;
    session_end(outcome, arena_format(&session.arena, "%s:%d: %s", site.file, site.line, message));
}

void session_fail(struct call_site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&session.arena, format, arguments);
    va_end(arguments);
    end_at(site, OUTCOME_FAILED, message);
}

void session_end_with(struct call_site site, const char *doing, const struct error *error)
{
    enum outcome outcome = outcome_of_error(error);
    if (outcome == OUTCOME_SKIPPED)
        session_end(outcome, arena_string(&session.arena, error->message));
    end_at(site, outcome, arena_format(&session.arena, "%s: %s", doing, error->message));
}

void gc_fail_(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(&session.arena, format, arguments);
    va_end(arguments);
    end_at((struct call_site){file, line}, OUTCOME_FAILED, message);
}

void gc_skip_(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(&session.arena, format, arguments);
    va_end(arguments);
    session_end(OUTCOME_SKIPPED, reason);
}

void gc_assert_(const char *file, int line, bool holds, const char *condition)
{
    session.checked = true;
    if (!holds)
        session_fail((struct call_site){file, line}, "gc_assert(%s)", condition);
}

bool gc_device_is(const char *name)
{
    return architecture_matches(name, session.options.executor->kind, session.options.architecture);
}

const struct kernel *session_entry(struct call_site site, const char *name, enum gridci_kind kind,
                                   int device)
{
    static const char *const clauses[] = {[GRIDCI_KERNEL] = "GC_KERNEL",
                                          [GRIDCI_LAUNCHER] = "GC_LAUNCHER",
                                          [GRIDCI_VARIABLE] = "GC_VARIABLE"};
    array_each (bound, &session.kernels)
        if (name && text_equal(bound->variable, name) &&
            bound->on_device[device]->signature.kind == kind)
            return bound->on_device[device];
    session_fail(site, "this is not a %s of the running test", clauses[kind]);
}

void *session_allocate_aligned(size_t size)
{
    char *memory = arena_allocate(&session.arena, size + TENSOR_MAP_ALIGNMENT);
    return memory + -(uintptr_t)memory % TENSOR_MAP_ALIGNMENT;
}

struct device_buffer *session_buffer(struct call_site site, const gc_buffer *seen)
{
    array_each (buffer, &session.buffers)
        if (&(*buffer)->seen == seen)
            return *buffer;
    session_fail(site, "this is not a buffer of the running case");
}

void session_run(const struct gc_test_ *test, const char *name, const void *const *values)
{
    session.random = session.options.seed;
    for (const char *letter = name; *letter; letter++)
        session.random = (session.random ^ (unsigned char)*letter) * 0x100000001B3; /* FNV-1a */
    if (setjmp(session.escape))
        return;

    struct call_site site = {test->file, test->line};
    test->call(values);
    if (session.queued.launches.count)
        session_fail(session.queued.site, "no gc_wait follows this gc_queue, so it never ran");
    if (!session.checked)
        session_fail(site, "the case checked nothing: it reached no gc_check or gc_assert");
    if (session.options.timed && !session.options.sanitized)
        benchmark_run(site);
}

void session_clear(void)
{
    variables_restore();
    regions_release_all(session.options.executor);
    arena_release(&session.arena);
    session = (struct session){0};
}
