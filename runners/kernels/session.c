/* The worker: it opens the device once, and then runs case after case. */
#include "runners/kernels/session.h"

#include <stdlib.h>

#include "base/message.h"
#include "base/text.h"
#include "runners/errand.h"
#include "runners/kernels/children.h"

struct session session;

/* What stays loaded from case to case. */
struct loaded {
    const char *path;
    struct test_file file;
    struct kernel *kernels;
};

struct shelf {
    struct arena arena;
    struct ARRAY_OF(struct loaded *) items;
};

static _Noreturn void end_case(enum outcome outcome, const char *message)
{
    session.outcome = outcome;
    session.message = message;
    longjmp(session.escape, 1);
}

static _Noreturn void vfail(struct call_site site, const char *format, va_list arguments)
{
    const char *message = arena_vformat(&session.arena, format, arguments);
    end_case(OUTCOME_FAILED,
             arena_format(&session.arena, "%s:%d: %s", site.file, site.line, message));
}

void session_fail(struct call_site site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail(site, format, arguments);
}

void session_end_with(struct call_site site, const char *doing, const struct error *error)
{
    enum outcome outcome = outcome_of_error(error);
    if (outcome == OUTCOME_SKIPPED)
        end_case(outcome, arena_string(&session.arena, error->message));
    end_case(outcome, arena_format(&session.arena, "%s:%d: %s: %s", site.file, site.line, doing,
                                   error->message));
}

void gc_fail_(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfail((struct call_site){file, line}, format, arguments);
}

void gc_skip_(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = arena_vformat(&session.arena, format, arguments);
    va_end(arguments);
    end_case(OUTCOME_SKIPPED, reason);
}

void gc_assert_(const char *file, int line, bool holds, const char *condition)
{
    session.checked = true;
    if (!holds)
        session_fail((struct call_site){file, line}, "gc_assert(%s)", condition);
}

bool gc_device_is(const char *name)
{
    return text_equal(name, device_kind_names[session.executor->kind]);
}

/* Sets `*is_new` if the caller has to load it. */
static struct loaded *find_loaded(struct shelf *shelf, const char *path, bool *is_new)
{
    *is_new = false;
    for (size_t i = shelf->items.count; i--;)
        if (text_equal(shelf->items.items[i]->path, path))
            return shelf->items.items[i];
    struct loaded *loaded = arena_new(&shelf->arena, struct loaded);
    loaded->path = arena_string(&shelf->arena, path);
    array_push(&shelf->arena, &shelf->items, loaded);
    *is_new = true;
    return loaded;
}

static bool bind_kernels(struct shelf *shelf, const struct case_module *module, const char *binary,
                         struct error *error)
{
    bool is_new;
    size_t count = module->variables.count;
    struct loaded *loaded = find_loaded(shelf, binary, &is_new);
    if (is_new) {
        loaded->kernels = arena_new_array(&shelf->arena, struct kernel, count);
        if (!session.executor->load(binary, loaded->kernels, count, error))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        array_push(&session.arena, &session.kernels,
                   {module->variables.items[i], &loaded->kernels[i]});
    return true;
}

static uint64_t seed_for(const char *name)
{
    const char *chosen = getenv("GRIDCI_SEED");
    uint64_t seed = chosen ? strtoull(chosen, NULL, 0) : 0;
    for (; *name; name++)
        seed = (seed ^ (unsigned char)*name) * 0x100000001B3;
    return seed;
}

static void call(const struct gc_test_ *test, const struct test_case *test_case)
{
    session.random = seed_for(test_case->name);
    if (setjmp(session.escape))
        return;
    test->call(test_case->values);
    if (!session.checked)
        end_case(OUTCOME_FAILED, "the case checked nothing: it reached no gc_check or gc_assert");
}

static bool run_case(struct shelf *shelf, const struct value *request, struct error *error)
{
    bool is_new;
    struct loaded *library = find_loaded(shelf, value_get_text(request, "library", ""), &is_new);
    if (is_new && !cases_load(&shelf->arena, library->path, &library->file, error))
        return false;
    const struct gc_test_ *test =
        library->file.tests.items[(size_t)value_get_number(request, "test", 0)];
    struct test_case test_case =
        cases_select(&session.arena, test, (size_t)value_get_number(request, "number", 0));
    struct strings binaries = value_get_strings(&session.arena, request, "binaries");
    for (size_t i = 0; i < binaries.count; i++)
        if (!bind_kernels(shelf, &test_case.modules.items[i], binaries.items[i], error))
            return false;

    const char *folder = value_get_text(request, "folder", "");
    setenv("TMPDIR", folder, 1);
    setenv("TEST_TMPDIR", folder, 1);
    call(test, &test_case);
    return true;
}

/* False when the worker is to exit: there is no more work, or a failure may have spoiled it. */
static bool serve_one(struct shelf *shelf)
{
    const struct value *request = message_receive(&session.arena);
    if (!request)
        return false;
    struct value *started = value_map(&session.arena);
    value_put(&session.arena, started, "started", value_boolean(true));
    message_send(started);

    struct error error;
    if (!run_case(shelf, request, &error)) {
        session.outcome = outcome_of_error(&error);
        session.message = arena_string(&session.arena, error.message);
    }
    bool sound = session.outcome == OUTCOME_PASSED || session.outcome == OUTCOME_SKIPPED;
    for (size_t i = 0; sound && i < session.buffers.count; i++)
        session.executor->release(session.buffers.items[i]->address);
    errand_report(session.outcome, session.message);
    arena_release(&session.arena);
    session = (struct session){.executor = session.executor};
    return sound;
}

bool kernels_work_main(const char *const *arguments, struct error *error)
{
    session.executor = executor_named(arguments[0], error);
    if (!session.executor)
        return false;
    if (!session.executor->open(0, error)) {
        errand_report(OUTCOME_MACHINE, error->message);
        return true;
    }
    struct shelf shelf = {0};
    while (serve_one(&shelf))
        continue;
    arena_release(&shelf.arena);
    return true;
}
