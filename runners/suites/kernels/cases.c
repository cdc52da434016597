#include "runners/suites/kernels/cases.h"

#include <sys/param.h>

#include "base/buffer.h"
#include "base/library.h"
#include "base/text.h"
#include "runners/suites/kernels/element.h"

/* Global, because the constructors that register tests take no argument. */
static struct {
    struct arena *arena;
    struct test_file *file;
} loading;

void gc_register_(const struct gc_test_ *test)
{
    array_push(loading.arena, &loading.file->tests, test);
}

bool cases_load(struct arena *arena, const char *library, struct test_file *file,
                struct error *error)
{
    loading.arena = arena;
    loading.file = file;
    if (library_open((const char *const[]){library, NULL}, error))
        return true;
    if (strstr(error->message, "undefined symbol"))
        error_set(error, STATUS_FAILED, "%s", strstr(error->message, "undefined symbol"));
    return false;
}

static size_t count_of(const struct gc_clause_ *clause)
{
    const int *ends = clause->values;
    if (clause->kind != gc_range_clause_)
        return clause->kind < gc_param_clause_ ? 1 : clause->count;
    return ends[1] < ends[0] ? 0 : (size_t)((long long)ends[1] - ends[0] + 1);
}

bool cases_is_entry(const struct gc_clause_ *clause)
{
    return clause->kind >= gc_kernel_clause_ && clause->kind <= gc_variable_clause_;
}

const struct gc_clause_ *cases_find_clause(const struct gc_test_ *test, enum gc_clause_kind_ kind)
{
    for (const struct gc_clause_ *clause = test->clauses; clause->kind; clause++)
        if (clause->kind == kind)
            return clause;
    return NULL;
}

size_t cases_count(const struct gc_test_ *test, struct error *error)
{
    size_t count = 1;
    for (const struct gc_clause_ *clause = test->clauses; clause->kind; clause++) {
        count *= count_of(clause);
        if (!count)
            return error_set(error, STATUS_FAILED, "%s: %s has no values", test->name,
                             clause->name);
        if (count > CASES_LIMIT)
            return error_set(error, STATUS_FAILED, "%s has more than the limit of %d cases",
                             test->name, CASES_LIMIT);
        for (size_t i = 0; clause->kind == gc_type_clause_ && i < clause->count; i++)
            if (!element_of(((const gc_type *)clause->values)[i]))
                return error_set(error, STATUS_FAILED, "%s: a value of %s is not a gc_type",
                                 test->name, clause->name);
    }
    return count;
}

/* One value of a list as it was written, without spaces. */
static const char *spelling_of(struct arena *arena, const char *list, size_t index)
{
    SCOPED_BUFFER(text);
    for (size_t depth = 0, at = 0; *list; list++) {
        depth += (strchr("({[", *list) != NULL) - (strchr(")}]", *list) != NULL);
        if (*list == ',' && !depth)
            at++;
        else if (at == index && *list != ' ')
            buffer_add_byte(&text, *list);
    }
    return buffer_keep(&text, arena);
}

static const void *value_of(struct arena *arena, const struct gc_clause_ *clause, size_t index)
{
    if (clause->kind != gc_range_clause_)
        return (const char *)clause->values + index * clause->size;
    return arena_copy(arena, &(int){*(const int *)clause->values + (int)index}, sizeof(int));
}

static const char *label_of(struct arena *arena, const struct gc_clause_ *clause, size_t index)
{
    const void *value = value_of(arena, clause, index);
    bool narrow = clause->size == 4;
    if (clause->kind == gc_type_clause_)
        return element_of(*(const gc_type *)value)->name;
    if (clause->format == 'i')
        return arena_format(arena, "%lld",
                            narrow ? *(const int *)value : *(const long long *)value);
    if (clause->format == 'u')
        return arena_format(arena, "%llu", *(const unsigned long long *)value);
    if (clause->format == 'f')
        return arena_format(arena, "%g", narrow ? *(const float *)value : *(const double *)value);
    if (clause->format == 'b')
        return *(const bool *)value ? "true" : "false";
    if (clause->format == 's' && *(const char *const *)value)
        return *(const char *const *)value;
    return spelling_of(arena, clause->spelling, index);
}

struct test_case cases_select(struct arena *arena, const struct gc_test_ *test, size_t number)
{
    size_t clauses = 0;
    while (test->clauses[clauses].kind)
        clauses++;
    struct test_case test_case = {
        .test = test,
        .values = arena_new_array(arena, const void *, clauses),
        .labels = arena_new_array(arena, const char *, clauses),
    };
    const char *labels = "";
    for (size_t i = clauses; i--;) {
        const struct gc_clause_ *clause = &test->clauses[i];
        size_t count = MAX(count_of(clause), 1);
        size_t index = number % count;
        number /= count;
        test_case.values[i] = value_of(arena, clause, index);
        if (clause->kind < gc_param_clause_)
            continue;
        test_case.labels[i] = label_of(arena, clause, index);
        labels = arena_format(arena, "%s=%s%s%s", clause->name, test_case.labels[i],
                              *labels ? "," : "", labels);
    }
    test_case.name = *labels ? arena_format(arena, "%s[%s]", test->name, labels) : test->name;
    return test_case;
}

/* The length of the clause's "NAME=VALUE" that `text` starts with, or 0. */
static size_t match_value(const char *text, const struct gc_clause_ *clause, size_t *index)
{
    SCOPED_ARENA(scratch);
    for (*index = 0; clause->kind >= gc_param_clause_ && *index < count_of(clause); ++*index) {
        const char *pair =
            arena_format(&scratch, "%s=%s", clause->name, label_of(&scratch, clause, *index));
        if (text_starts_with(text, pair) && strchr(", ", text[strlen(pair)]))
            return strlen(pair);
    }
    return 0;
}

/* Applies the first "NAME=VALUE" of `*text` to the case's number, and advances `*text`. */
static bool replace_value(const struct gc_test_ *test, const char **text, size_t *number)
{
    struct error none; /* the test has been counted before */
    size_t stride = cases_count(test, &none);
    for (const struct gc_clause_ *clause = test->clauses; clause->kind; clause++) {
        size_t index;
        size_t count = MAX(count_of(clause), 1);
        size_t length = match_value(*text, clause, &index);
        stride = MAX(stride / count, 1);
        if (length) {
            *number += (index - *number / stride % count) * stride;
            *text += length + strspn(*text + length, ", ");
            return true;
        }
    }
    return false;
}

bool cases_find_baseline(const struct gc_test_ *test, size_t *number, struct error *error)
{
    const struct gc_clause_ *benchmark = cases_find_clause(test, gc_benchmark_clause_);
    for (const char *text = benchmark ? *(const char *const *)benchmark->values : ""; *text;)
        if (!replace_value(test, &text, number))
            return error_set(error, STATUS_FAILED,
                             "%s:%d: no case of %s has %s; name a baseline as cases are named, "
                             "such as \"T=f16\"",
                             test->file, test->line, test->name, text);
    return true;
}
