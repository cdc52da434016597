/*
 * Catch2 v3. Every reporter that announces a case's start also holds back std::cout and std::cerr
 * until its end, so a crash would lose its last words. The `automake` reporter holds nothing back
 * and announces only ends; but the order is known from the list, so each end is the next start.
 */
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/suites/native/batch.h"
#include "runners/suites/native/catch2_options.h"
#include "runners/suites/native/catch2_result.h"

/* Before its first case Catch2 compares each name with each case. That many take a second. */
enum { MOST_COMPARISONS = 20000000, FEWEST_NAMES = 100 };

struct progress {
    bool dying; /* it has caught a signal, which it will raise again */
};

static void ask_for_list(struct arena *arena, const char *path, struct strings *words)
{
    array_push(arena, words, "--list-tests");
    array_push(arena, words, "--reporter=xml");
    array_push(arena, words, arena_format(arena, "--out=%s", path));
}

static const char *text_of(const struct xml_element *parent, const char *name)
{
    const struct xml_element *child = parent ? xml_child(parent, name) : NULL;
    return child ? child->text : "";
}

static int compare_caseless(const void *left, const void *right)
{
    const struct native_case *a = *(struct native_case *const *)left;
    const struct native_case *b = *(struct native_case *const *)right;
    int order = strcasecmp(a->name, b->name);
    order = order ?: strcmp(a->name, b->name);
    return order ?: (a->index > b->index) - (a->index < b->index);
}

/* Cases may differ only in tags or class; those with one name become one. */
static void merge_duplicates(struct native_cases *cases)
{
    SCOPED_ARENA(scratch);
    struct native_case **sorted = arena_new_array(&scratch, struct native_case *, cases->count);
    for (size_t i = 0; i < cases->count; i++)
        sorted[i] = &cases->items[i];
    qsort(sorted, cases->count, sizeof *sorted, compare_caseless);
    for (size_t i = cases->count; i-- > 1;) {
        if (strcasecmp(sorted[i - 1]->name, sorted[i]->name) != 0)
            continue;
        sorted[i - 1]->is_ambiguous = sorted[i]->is_ambiguous = true;
        sorted[i - 1]->hidden |= sorted[i]->hidden;
        if (text_equal(sorted[i - 1]->name, sorted[i]->name))
            sorted[i]->name = NULL;
    }
    size_t kept = 0;
    array_each (native, cases)
        if (native->name)
            cases->items[kept++] = *native;
    cases->count = kept;
}

static void read_list(struct arena *arena, const struct xml_element *root, struct program *program)
{
    xml_each (element, root) {
        const char *name = text_trim(arena, text_of(element, "Name"));
        const struct xml_element *source = xml_child(element, "SourceInfo");
        const char *file = text_of(source, "File");
        struct native_case native = {
            .name = name,
            .program = program,
            .index = program->cases.count,
            .file = *file ? arena_string(arena, file) : NULL,
            .line = (int)strtol(text_of(source, "Line"), NULL, 10),
            .hidden = strstr(text_of(element, "Tags"), "[.]") != NULL,
            /* A star at either end of a spec is a wildcard, even after a backslash. */
            .is_ambiguous = *name == '*' || text_ends_with(name, "*") || strchr(name, '\n'),
        };
        array_push(arena, &program->cases, native);
    }
    merge_duplicates(&program->cases);
}

static int compare_indexes(const void *left, const void *right)
{
    size_t a = ((const struct batch_member *)left)->native->index;
    size_t b = ((const struct batch_member *)right)->native->index;
    return (a > b) - (a < b);
}

static bool select_cases(struct batch *batch, struct strings *words, struct error *error)
{
    struct arena *arena = &batch->worker->arena;
    const struct program *program = batch->program;
    if (batch->members.count == program->cases.count) {
        array_append(arena, words, &program->selectors);
        return true;
    }
    batch->members.count =
        MIN(batch->members.count, MAX(FEWEST_NAMES, MOST_COMPARISONS / program->cases.count));
    SCOPED_BUFFER(specs);
    array_each (member, &batch->members) {
        buffer_add_text(&specs, specs.length ? "\n" : "");
        catch2_add_spec(&specs, member->native);
    }
    if (batch->members.count == 1) {
        array_push(arena, words, buffer_keep(&specs, arena));
        return true;
    }
    const char *path = path_join(arena, batch->worker->folder, "gridci-cases");
    array_push(arena, words, arena_format(arena, "--input-file=%s", path));
    return file_write(path, specs.bytes, specs.length, error);
}

static bool prepare(struct batch *batch, struct strings *words, struct error *error)
{
    struct arena *arena = &batch->worker->arena;
    batch->state = arena_new(arena, struct progress);
    batch_sort(batch, compare_indexes);
    array_push(arena, words, "--reporter=console::colour-mode=none");
    array_push(arena, words, "--reporter=automake::out=%stderr");
    array_push(arena, words, "--allow-running-no-tests");
    /* Printing a duration flushes standard output, which keeps each case's apart. */
    array_push(arena, words, "--durations=yes");
    return select_cases(batch, words, error);
}

static void started(struct batch *batch)
{
    batch_case_started(batch, batch->members.items);
}

static bool line_starts_with(const char *line, size_t length, const char *prefix)
{
    return length >= strlen(prefix) && memcmp(line, prefix, strlen(prefix)) == 0;
}

/* Such as "0.012 s: name". */
static bool is_duration(const char *line, size_t length)
{
    size_t digits = 0;
    while (digits < length && ((line[digits] >= '0' && line[digits] <= '9') || line[digits] == '.'))
        digits++;
    return digits > 4 && line[digits - 4] == '.' &&
           line_starts_with(line + digits, length - digits, " s: ");
}

static void end_case(struct batch *batch, enum outcome outcome)
{
    const struct progress *progress = batch->state;
    if (outcome == OUTCOME_FAILED && progress->dying)
        return;
    batch_case_ended(batch, outcome, 0);
    struct batch_member *next = batch->current + 1;
    if (next < batch->members.items + batch->members.count)
        batch_case_started(batch, next);
}

static void read_line(struct batch *batch, const char *line, size_t length)
{
    struct worker *worker = batch->worker;
    struct progress *progress = batch->state;
    struct catch2_result result;
    bool is_result = catch2_result_find(line, length, &result);
    if (is_result && worker_current_job(worker) &&
        catch2_result_is_of(&result, batch->current->native->name)) {
        batch_keep(batch, line, (size_t)(result.start - line));
        end_case(batch, result.outcome);
    } else if (batch->current == batch->members.items &&
               line_starts_with(line, length, "Filters: \"")) {
        batch_drop_line(batch, line, length);
    } else if (!is_duration(line, length)) {
        batch_keep(batch, line, length);
        progress->dying |= line_starts_with(line, length, "due to a fatal error condition:");
    }
}

/* The outcomes that the output holds, as sets of bits: of the case, and of others. */
static void gather(const char *bytes, size_t length, const char *name, unsigned *own,
                   unsigned *others)
{
    struct catch2_result result = {.name = bytes, .length = length};
    while (result.length && catch2_result_find(result.name, result.length, &result))
        *(catch2_result_is_of(&result, name) ? own : others) |= 1U << result.outcome;
}

static void judge(struct batch *batch, const struct process_end *end, struct attempt *attempt)
{
    struct worker *worker = batch->worker;
    if (worker->feeding != FEED_ONE || !outcome_is_plain(attempt->outcome))
        return;
    unsigned own = 0, others = 0;
    struct job *job = batch->current->job;
    struct capture_ends ends = capture_ends(worker->output, CAPTURE_END_SIZE);
    gather(ends.head, ends.head_length, batch->current->native->name, &own, &others);
    gather(ends.tail, ends.tail_length, batch->current->native->name, &own, &others);
    if (!own)
        *attempt = batch_ended_early(batch, end);
    else if (own & 1U << OUTCOME_FAILED)
        *attempt = batch_explain(batch, job, OUTCOME_FAILED);
    else if (attempt->outcome == OUTCOME_PASSED || others & 1U << OUTCOME_FAILED)
        *attempt = batch_explain(batch, job,
                                 own & 1U << OUTCOME_PASSED ? OUTCOME_PASSED : OUTCOME_SKIPPED);
}

const struct framework catch2_framework = {
    .name = "Catch2 v3",
    .signature = SIGNATURE_CATCH2,
    .queries = (const char *const[]){"--list-tests", "--list-tags", "--list-reporters",
                                     "--list-listeners", "--libidentify", "--help", "-h", NULL},
    .mark = CATCH2_RESULT_START,
    .failure_heading = ": FAILED:\n",
    .skip_heading = ": SKIPPED:\nexplicitly with message:\n",
    .take_arguments = catch2_take_arguments,
    .ask_for_list = ask_for_list,
    .read_list = read_list,
    .prepare = prepare,
    .started = started,
    .read_line = read_line,
    .judge = judge,
};
