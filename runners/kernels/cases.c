#include "runners/kernels/cases.h"

#include <ctype.h>
#include <sys/param.h>

#include "base/buffer.h"
#include "base/library.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/kernels/element.h"

/* Constructors take no argument to say which file they belong to. */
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
        return clause->count;
    return ends[1] < ends[0] ? 0 : (size_t)((long long)ends[1] - ends[0] + 1);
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
                return error_set(error, STATUS_FAILED, "%s: a value of %s is no gc_type",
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

static const char *label_of(struct arena *arena, const struct gc_clause_ *clause, size_t index,
                            const void *value)
{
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
    if (clause->format == 's' && *(const char *const *)value)
        return *(const char *const *)value;
    return spelling_of(arena, clause->spelling, index);
}

/* A GC_TYPE or GC_DEFINE in one case. */
struct binding {
    const char *name;
    const char *text;
    const struct element *element; /* of a type */
    bool is_template_argument;
};
struct bindings ARRAY_OF(struct binding);

/* A kernel's name with the bindings that it mentions filled in. */
static const char *bind_name(struct arena *arena, const char *name, struct bindings *bindings)
{
    SCOPED_BUFFER(bound);
    while (*name) {
        size_t length = 0;
        while (isalnum((unsigned char)name[length]) || name[length] == '_')
            length++;
        const char *word = arena_copy(arena, name, length ? length : 1);
        name += strlen(word);
        array_each (binding, bindings) {
            if (text_equal(binding->name, word)) {
                binding->is_template_argument = true;
                word = binding->text;
                break;
            }
        }
        buffer_add_text(&bound, word);
    }
    return buffer_keep(&bound, arena);
}

/* A type is no macro, as that would rewrite every `template <typename T>` that the file includes.
 */
static const char *make_preamble(struct arena *arena, const struct bindings *bindings)
{
    SCOPED_BUFFER(text);
    array_each (binding, bindings)
        if (binding->element && binding->element->cuda_header)
            buffer_format(&text, "#include <%s>\n", binding->element->cuda_header);
    array_each (binding, bindings) {
        if (binding->is_template_argument)
            continue;
        if (binding->element)
            buffer_format(&text, "typedef %s %s;\n", binding->text, binding->name);
        buffer_format(&text, "#define %s %s\n", binding->name,
                      binding->element ? binding->name : binding->text);
    }
    return buffer_keep(&text, arena);
}

static void add_kernel(struct arena *arena, const struct gc_test_ *test, const gc_kernel *kernel,
                       struct bindings *bindings, struct test_case *test_case)
{
    const char *path = path_join(arena, path_folder(arena, test->file), kernel->file_);
    size_t index = 0;
    while (index < test_case->modules.count &&
           !text_equal(test_case->modules.items[index].source.path, path))
        index++;
    if (index == test_case->modules.count)
        array_push(arena, &test_case->modules, {.source.path = path});

    struct case_module *module = &test_case->modules.items[index];
    const char *name =
        kernel->name_ ? bind_name(arena, kernel->name_, bindings) : kernel->variable_;
    array_push(arena, &module->source.entries, name);
    array_push(arena, &module->variables, kernel->variable_);
}

struct test_case cases_select(struct arena *arena, const struct gc_test_ *test, size_t number)
{
    size_t clauses = 0;
    while (test->clauses[clauses].kind)
        clauses++;
    size_t *indexes = arena_new_array(arena, size_t, clauses);
    for (size_t i = clauses; number && i--;) {
        size_t count = MAX(count_of(&test->clauses[i]), 1);
        indexes[i] = number % count;
        number /= count;
    }

    struct test_case test_case = {.values = arena_new_array(arena, const void *, clauses)};
    struct bindings bindings = {0};
    SCOPED_BUFFER(labels);
    for (size_t i = 0; i < clauses; i++) {
        const struct gc_clause_ *clause = &test->clauses[i];
        size_t index = indexes[i];
        const void *value = (const char *)clause->values;
        if (clause->kind == gc_range_clause_)
            value = arena_copy(arena, &(int){*(const int *)value + (int)index}, sizeof(int));
        else
            value = (const char *)value + index * clause->size;
        test_case.values[i] = value;
        if (clause->kind == gc_kernel_clause_)
            continue;

        const char *label = label_of(arena, clause, index, value);
        buffer_format(&labels, "%s%s=%s", labels.length ? "," : "", clause->name, label);
        const struct element *element =
            clause->kind == gc_type_clause_ ? element_of(*(const gc_type *)value) : NULL;
        if (element || clause->kind == gc_define_clause_)
            array_push(arena, &bindings,
                       {clause->name, element ? element->cuda_name : label, element});
    }
    test_case.name =
        labels.length ? arena_format(arena, "%s[%s]", test->name, labels.bytes) : test->name;

    for (size_t i = 0; i < clauses; i++)
        if (test->clauses[i].kind == gc_kernel_clause_)
            add_kernel(arena, test, test->clauses[i].values, &bindings, &test_case);
    array_each (module, &test_case.modules)
        module->source.preamble = make_preamble(arena, &bindings);
    return test_case;
}
