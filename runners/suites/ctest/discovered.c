#include "runners/suites/ctest/discovered.h"

#include <math.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/suites/native/gtest_report.h"

#define GTEST_FILTER "--gtest_filter="
#define GTEST_OUTPUT "--gtest_output="
#define GTEST_SKIP_EXPRESSION "\\[  SKIPPED \\]"

/* Entries that can share a process: they have the same program, arguments and properties. */
struct group {
    struct program program;
    const char *key;
    struct entries entries;
};

struct reason {
    const char *text;
    size_t count;
};

struct scan {
    struct suite_run *suite;
    struct arena *scratch;
    struct ARRAY_OF(struct group *) groups;
    struct ARRAY_OF(struct reason) reasons;
    const char *last_path; /* a program's entries come together, so it is read once */
    unsigned last_signatures;
};

/*
 * The index of the first NAME=VALUE after `env` or `cmake -E env`. `end` gets that of the program.
 */
static size_t find_assignments(const struct strings *command, size_t *end)
{
    const char *const *words = command->items;
    size_t start = text_equal(path_name(words[0]), "env");
    if (command->count > 3 && text_equal(path_name(words[0]), "cmake") &&
        text_equal(words[1], "-E") && text_equal(words[2], "env"))
        start = 3;
    for (*end = start; start && words[*end] && *words[*end] != '-' && strchr(words[*end], '=');)
        ++*end;
    if (!words[*end] || *words[*end] != '/')
        start = *end = 0;
    return start;
}

const char *discovered_program(const struct entry *entry)
{
    size_t program;
    find_assignments(&entry->command, &program);
    return entry->command.items[program];
}

void discovered_set_variables(struct arena *arena, const struct entry *entry,
                              struct environment *environment)
{
    size_t end;
    for (size_t i = find_assignments(&entry->command, &end); i < end; i++) {
        const char *word = entry->command.items[i];
        environment_set(arena, environment, arena_copy(arena, word, strcspn(word, "=")),
                        strchr(word, '=') + 1);
    }
}

static unsigned signatures_of(struct scan *scan, const char *path)
{
    if (!scan->last_path || !text_equal(scan->last_path, path))
        scan->last_signatures = file_is_program(path) ? signatures_of_file(path) : 0;
    scan->last_path = path;
    return scan->last_signatures;
}

static void count_reason(struct scan *scan, const char *text)
{
    array_each (reason, &scan->reasons) {
        if (text_equal(reason->text, text)) {
            reason->count++;
            return;
        }
    }
    array_push(scan->scratch, &scan->reasons, {arena_string(scan->scratch, text), 1});
}

/* A property that needs a process's whole output or status, or NULL. */
static const char *find_obstacle(const struct entry *entry)
{
    static const char *const obstacles[] = {
        "WILL_FAIL",           "PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION",
        "TIMEOUT_AFTER_MATCH", "FIXTURES_SETUP",          "FIXTURES_CLEANUP",
    };
    for (size_t i = 0; i < COUNT_OF(obstacles); i++)
        if (entry_has(entry, obstacles[i]))
            return obstacles[i];
    SCOPED_ARENA(scratch);
    struct strings skips = entry_list(&scratch, entry, "SKIP_REGULAR_EXPRESSION");
    array_each (skip, &skips)
        if (!text_equal(*skip, GTEST_SKIP_EXPRESSION))
            return "SKIP_REGULAR_EXPRESSION";
    return NULL;
}

/* A command that runs one case. */
struct call {
    const struct framework *framework;
    const char *path;
    const char *name;
    const char *output;
    struct strings arguments; /* all the others */
};

static bool read_gtest_call(struct arena *arena, const char *const *words, struct call *call)
{
    for (; *words; words++) {
        if (text_starts_with(*words, GTEST_FILTER))
            call->name = *words + strlen(GTEST_FILTER);
        else if (text_starts_with(*words, GTEST_OUTPUT))
            call->output = *words + strlen(GTEST_OUTPUT);
        else
            array_push(arena, &call->arguments, *words);
    }
    call->framework = &gtest_framework;
    return call->name && strchr(call->name, '.') && !strpbrk(call->name, "*?:-");
}

/* The case's name comes first, with backslashes, and is also within the entry's own. */
static bool read_catch2_call(struct arena *arena, const char *const *words,
                             const struct entry *entry, struct call *call)
{
    if (!*words)
        return false;
    SCOPED_BUFFER(name);
    for (const char *c = *words; *c; c++) {
        c += *c == '\\' && c[1];
        buffer_add_byte(&name, *c);
    }
    *call = (struct call){&catch2_framework, call->path, text_trim(arena, buffer_text(&name))};
    while (*++words)
        if (**words)
            array_push(arena, &call->arguments, *words);
    return strstr(entry->name, call->name) != NULL;
}

static bool read_call(struct scan *scan, struct arena *arena, const struct entry *entry,
                      struct call *call)
{
    size_t program;
    find_assignments(&entry->command, &program);
    const char *const *words = entry->command.items + program;
    *call = (struct call){.path = *words};
    if (read_gtest_call(arena, words + 1, call))
        return signatures_of(scan, *words) & SIGNATURE_GTEST && *words[1] == '-';
    return read_catch2_call(arena, words + 1, entry, call) &&
           signatures_of(scan, *words) & SIGNATURE_CATCH2;
}

/* A program may be a word of the wrapper's, or a part of one: -Dcommand=/build/unit. */
static void find_wrapper(struct scan *scan, struct entry *entry)
{
    size_t program;
    find_assignments(&entry->command, &program);
    for (const char *const *word = entry->command.items + program + 1; *word; word++) {
        const char *path = **word == '-' && strchr(*word, '=') ? strchr(*word, '=') + 1 : *word;
        if (*path != '/' || !(signatures_of(scan, path) & (SIGNATURE_GTEST | SIGNATURE_CATCH2)))
            continue;
        SCOPED_ARENA(scratch);
        entry->wrapper = path_name(entry->command.items[program]);
        count_reason(scan,
                     arena_format(&scratch, "gridci does not know the wrapper %s", entry->wrapper));
        return;
    }
}

static const char *group_key(struct arena *arena, const struct entry *entry,
                             const struct call *call)
{
    static const char *const shared[] = {
        "WORKING_DIRECTORY", "ENVIRONMENT",     "ENVIRONMENT_MODIFICATION",
        "RESOURCE_LOCK",     "RESOURCE_GROUPS", "RUN_SERIAL",
        "PROCESSORS",        "DEPENDS",         "FIXTURES_REQUIRED",
    };
    struct value *key = value_from_strings(arena, &call->arguments);
    size_t program;
    find_assignments(&entry->command, &program);
    for (size_t i = 0; i <= program; i++)
        value_append(arena, key, value_string(arena, entry->command.items[i]));
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        value_append(arena, key, value_get(entry->properties, shared[i]) ?: &value_null);
    return json_text(arena, key);
}

/* NULL if the entry's variables or arguments require it to run as written. */
static struct group *add_group(struct scan *scan, const struct entry *entry,
                               const struct call *call, const char *key)
{
    struct arena *arena = scan->suite->arena;
    struct environment *environment = arena_new(arena, struct environment);
    struct group *group = arena_new(arena, struct group);
    struct error error;
    *environment = environment_copy(arena, &scan->suite->environment);
    *group = (struct group){{call->framework, path_name(call->path), call->path,
                             scan->suite->suite->wrapper, entry->folder, environment},
                            arena_string(scan->scratch, key)};
    if (!entry_set_variables(arena, entry, environment, &error))
        return NULL;
    discovered_set_variables(arena, entry, environment);
    if (!program_take_arguments(scan->suite, &call->arguments, &group->program, &error) ||
        group->program.selectors.count || group->program.junit || group->program.repeat ||
        group->program.most_failures)
        return NULL;
    array_push(scan->scratch, &scan->groups, group);
    return group;
}

static void add_entry(struct scan *scan, struct entry *entry)
{
    SCOPED_ARENA(scratch);
    struct arena *arena = scan->suite->arena;
    struct call call;
    struct error error;
    if (!read_call(scan, &scratch, entry, &call)) {
        find_wrapper(scan, entry);
        return;
    }
    if (find_obstacle(entry)) {
        count_reason(scan, arena_format(&scratch, "of %s", find_obstacle(entry)));
        return;
    }
    const char *key = group_key(&scratch, entry, &call);
    struct group *group = NULL;
    for (size_t i = scan->groups.count; i-- && !group;)
        group = text_equal(scan->groups.items[i]->key, key) ? scan->groups.items[i] : NULL;
    group = group ?: add_group(scan, entry, &call, key);
    if (!group || (call.output && !gtest_report_check(call.output, &error))) {
        count_reason(scan, "of the arguments or variables");
        return;
    }
    entry->warm = (struct native_case){arena_string(arena, call.name), &group->program,
                                       .file = entry->file, .line = entry->line};
    const char *output = call.output ?: group->program.output;
    if (output)
        gtest_report_want(arena, &entry->warm, output, NULL);
    array_push(scan->scratch, &group->entries, entry);
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct native_case *)left)->name,
                  ((const struct native_case *)right)->name);
}

/* Catch2's cases are followed by their order, so an entry needs its place in the program's list. */
static void find_in_list(struct scan *scan, struct group *group)
{
    struct native_cases *cases = &group->program.cases;
    if (cases->count)
        qsort(cases->items, cases->count, sizeof *cases->items, compare_names);
    array_each (entry, &group->entries) {
        const struct native_case *listed =
            cases->count ? bsearch(&(*entry)->warm, cases->items, cases->count,
                                   sizeof *cases->items, compare_names)
                         : NULL;
        (*entry)->warm = listed ? *listed : (struct native_case){0};
        if (!listed)
            count_reason(scan, "the program does not list them");
    }
}

/* The entries of a group have equal claims, so all use the first one's. */
static void assign_jobs(const struct group *group)
{
    array_each (entry, &group->entries) {
        if (!(*entry)->warm.program)
            continue;
        struct job *job = (*entry)->job;
        program_assign(&(*entry)->warm, job);
        job->claims = group->entries.items[0]->job->claims;
        job->fails_only_alone = true;
    }
}

static bool is_candidate(const struct entry *entry)
{
    return entry->command.count > 1 && entry->folder;
}

void discovered_suggest(struct suite_run *suite)
{
    SCOPED_ARENA(scratch);
    struct scan scan = {suite, &scratch};
    double count = 0, shortest = INFINITY;
    array_each (job, &suite->jobs) {
        struct call call;
        const struct entry *entry = (*job)->detail;
        if ((*job)->test->status != TEST_PASSED ||
            settings_given((*job)->settings, SETTING_ISOLATE) || !is_candidate(entry) ||
            find_obstacle(entry) || !read_call(&scan, &scratch, entry, &call))
            continue;
        count++;
        shortest = fmin(shortest, test_seconds((*job)->test));
    }
    if (count > 1)
        suite_suggest(suite, (count - 1) * shortest / fmax(suite->settings->workers, 1),
                      "if its discovered cases can share a process, `isolate: false`");
}

bool discovered_share(struct suite_run *suite, const struct entries *entries, struct error *error)
{
    SCOPED_ARENA(scratch);
    struct scan scan = {suite, &scratch};
    array_each (entry, entries)
        if ((*entry)->job && !(*entry)->job->settled && is_candidate(*entry) &&
            settings_given((*entry)->job->settings, SETTING_ISOLATE) &&
            !(*entry)->job->settings->isolate)
            add_entry(&scan, *entry);

    struct programs to_list = {0};
    array_each (group, &scan.groups)
        if ((*group)->program.framework == &catch2_framework)
            array_push(&scratch, &to_list, &(*group)->program);
    if (to_list.count && !programs_list(suite, &to_list, error))
        return false;
    array_each (group, &scan.groups) {
        if ((*group)->program.framework == &catch2_framework)
            find_in_list(&scan, *group);
        assign_jobs(*group);
    }
    array_each (reason, &scan.reasons)
        suite_note(suite, "suite '%s': %zu entr%s one test in a process of its own, because %s",
                   suite->suite->name, reason->count,
                   reason->count == 1 ? "y stays" : "ies each stay", reason->text);
    return true;
}
