#include "runners/suites/kernels/supervisor/catalogue.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/data/json.h"
#include "base/text.h"
#include "runners/suites/kernels/architecture.h"
#include "runners/suites/kernels/children.h"

static const char *read_binary(struct suite_run *suite, const struct value *message)
{
    struct catalogue *catalogue = suite->state;
    catalogue->cache_has_grown |= value_get_flag(message, "fresh");
    return arena_string(suite->arena, value_get_text(message, "binary", ""));
}

static void read_test(struct arena *arena, struct source_file *file, const struct value *message)
{
    struct kernel_test *test = arena_new(arena, struct kernel_test);
    *test = (struct kernel_test){
        .file = file,
        .index = file->tests.count,
        .line = (int)value_get_number(message, "line", 0),
        .architectures = value_get_strings(arena, message, "architectures"),
        .devices = (int)value_get_number(message, "devices", 0),
        .timed = value_get_flag(message, "timed"),
        .first_case = file->cases.count,
    };
    array_push(arena, &file->tests, test);
}

static struct kernel_uses *keep_kernels(struct arena *arena, const struct value *described)
{
    struct kernel_uses *kernels = arena_new(arena, struct kernel_uses);
    kernels->described = json_duplicate(arena, described);
    return kernels;
}

static void read_case(struct arena *arena, struct source_file *file, const struct value *message)
{
    const struct kernel_test *test = file->tests.items[file->tests.count - 1];
    const struct value *kernels = value_get(message, "kernels");
    struct kernel_case kernel_case = {
        .name =
            arena_format(arena, "%s::%s", file->helper.name, value_get_text(message, "case", "")),
        .test = test,
        .number = file->cases.count - test->first_case,
        .baseline = (ptrdiff_t)value_get_number(message, "baseline", -1),
        .kernels = kernels ? keep_kernels(arena, kernels)
                           : file->cases.items[file->cases.count - 1].kernels,
    };
    array_push(arena, &file->cases, kernel_case);
}

static void on_file_message(struct helper *helper, const struct value *message)
{
    struct source_file *file = helper->owner;
    if (value_get(message, "case"))
        read_case(helper->suite->arena, file, message);
    else if (value_get(message, "line"))
        read_test(helper->suite->arena, file, message);
    else
        file->library = read_binary(helper->suite, message);
}

void catalogue_list(struct suite_run *suite)
{
    struct arena *arena = suite->arena;
    struct catalogue *catalogue = suite->state;
    struct strings paths = suite_files(suite);
    array_each (path, &paths) {
        struct value *request = value_copy(arena, catalogue->common);
        value_put_text(arena, request, "file", *path);
        struct source_file *file = arena_new(arena, struct source_file);
        file->helper = (struct helper){*path, file, .own_command = KERNELS_LIST_COMMAND, request,
                                       on_file_message};
        array_push(arena, &catalogue->files, &file->helper);
    }
    helpers_run(suite, &catalogue->files);
}

/* Returns the text's copy if it was not there yet. */
static const char *add_once(struct arena *arena, struct strings *texts, const char *text)
{
    if (!text || text_index(text, texts->items) >= 0)
        return NULL;
    array_push(arena, texts, arena_string(arena, text));
    return texts->items[texts->count - 1];
}

static void on_module_message(struct helper *helper, const struct value *message)
{
    struct module *module = helper->owner;
    struct suite_run *suite = helper->suite;
    struct catalogue *catalogue = suite->state;
    module->binary = read_binary(suite, message);
    add_once(suite->arena, &catalogue->compilers, value_get_text(message, "compiler", NULL));
    const char *note =
        add_once(suite->arena, &catalogue->notes, value_get_text(message, "note", NULL));
    if (note)
        suite_note(suite, "%s", note);
}

/* A file's plain kernels share a module, within their `group`. Variants do not. */
static struct module *find_module(struct suite_run *suite, const struct value *described,
                                  const char *group)
{
    struct arena *arena = suite->arena;
    struct catalogue *catalogue = suite->state;
    const char *path = value_get_text(described, "path", "");
    const char *preamble = value_get_text(described, "preamble", "");
    const char *key = arena_format(arena, "%s\n%s\n%s\n%s", group, path,
                                   value_get_text(described, "variant", ""), preamble);
    double index = value_get_number(catalogue->module_index, key, -1);
    if (index >= 0)
        return catalogue->modules.items[(size_t)index]->owner;

    struct module *module = arena_new(arena, struct module);
    module->request = value_copy(arena, catalogue->common);
    module->described = value_list(arena);
    module->helper = (struct helper){path, module, .own_command = KERNELS_COMPILE_COMMAND,
                                     module->request, on_module_message};
    value_put(arena, module->request, "entries", module->described);
    value_put_text(arena, module->request, "path", path);
    value_put_text(arena, module->request, "preamble", preamble);
    value_put_text(arena, module->request, "device", device_kind_names[catalogue->kind]);
    value_put_text(arena, module->request, "architecture", catalogue->architecture);
    value_put_number(arena, catalogue->module_index, key, (double)catalogue->modules.count);
    array_push(arena, &catalogue->modules, &module->helper);
    return module;
}

static void bind(struct suite_run *suite, struct kernel_uses *kernels, const char *group)
{
    struct arena *arena = suite->arena;
    while (kernels->bound.count < kernels->described->items.count) {
        const struct value *described = kernels->described->items.items[kernels->bound.count];
        const char *entry = value_get_text(described, "entry", "");
        struct module *module = find_module(suite, described, group);
        if (add_once(arena, &module->entries, entry))
            value_append(arena, module->described, described);
        array_push(arena, &kernels->bound,
                   {module, (size_t)text_index(entry, module->entries.items)});
    }
}

/* Why the test cannot run on this machine, or NULL. */
static const char *unmet_need(struct suite_run *suite, const struct kernel_test *test)
{
    struct arena *arena = suite->arena;
    const struct catalogue *catalogue = suite->state;
    if (test->devices > (int)catalogue->device_count)
        return arena_format(arena, "it needs %d devices, and %s has %zu here", test->devices,
                            device_kind_names[catalogue->kind], catalogue->device_count);
    array_each (wanted, &test->architectures)
        if (architecture_matches(*wanted, catalogue->kind, catalogue->architecture))
            return NULL;
    if (!test->architectures.count)
        return NULL;
    return arena_format(arena, "it needs %s, and this device is %s",
                        text_join(arena, &test->architectures, " or "), catalogue->architecture);
}

static void declare_needs(struct job *job, const struct kernel_test *test)
{
    struct position at = {test->file->helper.name, test->line, 1};
    struct settings layer = {.exclusive = true, .devices_per_test = test->devices};
    if (test->timed)
        layer.given_at[SETTING_EXCLUSIVE] = at;
    if (test->devices > 0)
        layer.given_at[SETTING_DEVICES_PER_TEST] = at;
    if (test->timed || test->devices > 0)
        suite_declare(job, &layer);
}

static const struct kernel_case *baseline_of(const struct kernel_case *kernel_case)
{
    return kernel_case->baseline < 0 ? NULL
                                     : kernel_case - kernel_case->number + kernel_case->baseline;
}

static void add_case(struct suite_run *suite, struct kernel_case *kernel_case)
{
    const struct kernel_test *test = kernel_case->test;
    struct job *job = suite_add(suite, kernel_case->name, kernel_case);
    if (!job)
        return;
    job->file = test->file->helper.name;
    job->line = test->line;
    const char *need = unmet_need(suite, test);
    if (need) {
        suite_settle(job, (struct attempt){OUTCOME_SKIPPED, .message = need});
        return;
    }
    declare_needs(job, test);
    bind(suite, kernel_case->kernels, "");
    if (baseline_of(kernel_case))
        bind(suite, baseline_of(kernel_case)->kernels, "");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A value that is listed twice would give two tests one id. */
static const char *repeated_name(const struct source_file *file)
{
    SCOPED_ARENA(scratch);
    struct strings names = {0};
    array_each (kernel_case, &file->cases)
        array_push(&scratch, &names, kernel_case->name);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            return names.items[i];
    return NULL;
}

static void add_file(struct suite_run *suite, struct source_file *file)
{
    struct attempt attempt = file->helper.attempt;
    const char *repeated = repeated_name(file);
    if (repeated)
        attempt = (struct attempt){
            OUTCOME_FAILED,
            .message = arena_format(suite->arena, "two cases are named %s", repeated)};
    if (attempt.outcome != OUTCOME_PASSED) {
        suite_settle(suite_add_unlisted(suite, file->helper.name), attempt);
        return;
    }
    array_each (kernel_case, &file->cases)
        add_case(suite, kernel_case);
}

/* The worst compile, so that a skip cannot hide a failure; NULL if all passed. */
static const struct attempt *worst_compile(const struct kernel_uses *kernels)
{
    const struct attempt *worst = NULL;
    array_each (use, &kernels->bound) {
        const struct attempt *attempt = &use->module->helper.attempt;
        if (attempt->outcome != OUTCOME_PASSED && (!worst || worst->outcome == OUTCOME_SKIPPED))
            worst = attempt;
    }
    return worst;
}

/* Whether a module was skipped that also has kernels which these cases do not use. */
static bool is_skipped_with_others(const struct kernel_uses *kernels)
{
    array_each (use, &kernels->bound) {
        size_t own = 0;
        array_each (other, &kernels->bound)
            own += other->module == use->module;
        if (use->module->helper.attempt.outcome == OUTCOME_SKIPPED &&
            own < use->module->entries.count)
            return true;
    }
    return false;
}

static void bind_apart(struct suite_run *suite, const struct kernel_case *kernel_case)
{
    if (!kernel_case || !is_skipped_with_others(kernel_case->kernels))
        return;
    struct kernel_uses *kernels = kernel_case->kernels;
    kernels->bound.count = 0;
    bind(suite, kernels, json_text(suite->arena, kernels->described));
}

/* A kernel that the back end cannot run must not keep the others of its file from being tested. */
static void compile_skipped_apart(struct suite_run *suite)
{
    struct helpers *modules = &((struct catalogue *)suite->state)->modules;
    size_t compiled = modules->count;
    array_each (job, &suite->jobs) {
        if ((*job)->settled)
            continue;
        bind_apart(suite, (*job)->detail);
        bind_apart(suite, baseline_of((*job)->detail));
    }
    if (modules->count > compiled)
        helpers_run(suite, &(struct helpers){.items = modules->items + compiled,
                                             .count = modules->count - compiled});
}

/* A case whose kernel did not compile, or cannot run here, needs no worker to say so. */
static void settle_if_unbuilt(struct job *job)
{
    const struct kernel_case *kernel_case = job->detail;
    const struct attempt *worst = job->settled ? NULL : worst_compile(kernel_case->kernels);
    if (worst && worst->outcome != OUTCOME_INTERRUPTED)
        suite_settle(job, (struct attempt){worst->outcome, 0, worst->message, worst->log});
}

void catalogue_build(struct suite_run *suite)
{
    struct arena *arena = suite->arena;
    struct catalogue *catalogue = suite->state;
    catalogue->module_index = value_map(arena);
    catalogue->module_index->exact_keys = true;
    array_each (helper, &catalogue->files)
        add_file(suite, (*helper)->owner);
    if (suite->only_listing)
        return;

    helpers_run(suite, &catalogue->modules);
    compile_skipped_apart(suite);
    struct strings *compilers = &catalogue->compilers;
    if (compilers->count) {
        qsort(compilers->items, compilers->count, sizeof *compilers->items, compare_names);
        suite_version(suite, "kernel-compiler", text_join(arena, compilers, ", "));
    }
    array_each (job, &suite->jobs)
        settle_if_unbuilt(*job);
}

const struct kernel_case *catalogue_baseline(const struct kernel_case *kernel_case)
{
    const struct kernel_case *baseline = baseline_of(kernel_case);
    return baseline && !worst_compile(baseline->kernels) ? baseline : NULL;
}
