#include "runners/suites/kernels/compile/variant.h"

#include <ctype.h>

#include "base/path.h"
#include "base/text.h"
#include "device/source.h"
#include "runners/suites/kernels/element.h"

/* A GC_TYPE or GC_DEFINE in one case. */
struct binding {
    const char *name;
    const char *text;              /* in CUDA C */
    const struct element *element; /* of a type */
    bool is_template_argument;
};
struct bindings ARRAY_OF(struct binding);

/* An entry in one case. */
struct use {
    const char *path;
    const char *entry;
    enum gridci_kind kind;
};

static struct bindings find_bindings(struct arena *arena, const struct test_case *test_case)
{
    struct bindings bindings = {0};
    const struct gc_clause_ *clauses = test_case->test->clauses;
    for (size_t i = 0; clauses[i].kind; i++) {
        if (clauses[i].kind == gc_define_clause_)
            array_push(arena, &bindings, {clauses[i].name, test_case->labels[i]});
        if (clauses[i].kind != gc_type_clause_)
            continue;
        const struct element *element = element_of(*(const gc_type *)test_case->values[i]);
        array_push(arena, &bindings, {clauses[i].name, element->cuda_name, element});
    }
    return bindings;
}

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

/* A type is a typedef, as a macro would rewrite every `template <typename T>` that follows. */
static void add_cuda_preamble(const struct bindings *bindings, struct buffer *text)
{
    array_each (binding, bindings)
        if (binding->element && binding->element->cuda_header)
            buffer_format(text, "#include <%s>\n", binding->element->cuda_header);
    array_each (binding, bindings) {
        if (binding->is_template_argument)
            continue;
        if (binding->element)
            buffer_format(text, "typedef %s %s;\n", binding->text, binding->name);
        buffer_format(text, "#define %s %s\n", binding->name,
                      binding->element ? binding->name : binding->text);
    }
}

/*
 * In OpenCL a type is a macro, so that its real name is reported. A missing type becomes unsigned.
 */
static void add_opencl_preamble(const struct bindings *bindings, struct buffer *text)
{
    array_each (binding, bindings) {
        const struct element *element = binding->element;
        if (element && !element->opencl_name)
            element = element_find(GRIDCI_UNSIGNED, element->size);
        buffer_format(text, "#define %s %s\n", binding->name,
                      element ? element->opencl_name : binding->text);
    }
}

static const char *make_preamble(struct arena *arena, const char *path,
                                 const struct bindings *bindings)
{
    SCOPED_BUFFER(text);
    if (source_form_of(path) == FORM_CUDA_C)
        add_cuda_preamble(bindings, &text);
    if (source_form_of(path) == FORM_OPENCL_C)
        add_opencl_preamble(bindings, &text);
    return buffer_keep(&text, arena);
}

const struct value *variant_describe(struct arena *arena, const struct test_case *test_case)
{
    static const enum gridci_kind kinds[] = {[gc_kernel_clause_] = GRIDCI_KERNEL,
                                             [gc_launcher_clause_] = GRIDCI_LAUNCHER,
                                             [gc_variable_clause_] = GRIDCI_VARIABLE};
    const struct gc_test_ *test = test_case->test;
    struct bindings bindings = find_bindings(arena, test_case);
    struct ARRAY_OF(struct use) uses = {0};
    for (const struct gc_clause_ *clause = test->clauses; clause->kind; clause++) {
        const gc_kernel *kernel = clause->values;
        if (cases_is_entry(clause))
            array_push(arena, &uses,
                       {path_join(arena, path_folder(arena, test->file), kernel->file_),
                        kernel->name_ ? bind_name(arena, kernel->name_, &bindings) : clause->name,
                        kinds[clause->kind]});
    }

    struct value *list = value_list(arena);
    array_each (use, &uses) {
        SCOPED_BUFFER(variant);
        unsigned kinds_used = 0;
        array_each (other, &uses) {
            if (!text_equal(other->path, use->path))
                continue;
            kinds_used |= other->kind == GRIDCI_KERNEL ? 0 : 1U << other->kind;
            if (strchr(other->entry, '<'))
                buffer_join(&variant, " ", other->entry);
        }
        buffer_format(&variant, " %u", kinds_used);
        struct value *map = value_map(arena);
        value_put_text(arena, map, "path", use->path);
        value_put_text(arena, map, "entry", use->entry);
        value_put_number(arena, map, "kind", use->kind);
        value_put_text(arena, map, "preamble", make_preamble(arena, use->path, &bindings));
        value_put_text(arena, map, "variant", buffer_keep(&variant, arena));
        value_append(arena, list, map);
    }
    return list;
}
