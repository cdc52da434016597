#include "device/cpu/compile/prune.h"

#include <ctype.h>

#include "base/text.h"
#include "device/cpu/compile/declaration.h"
#include "device/cpu/compile/token.h"

struct part {
    struct declaration declaration;
    bool is_host_only;
    bool kept;
};
struct parts ARRAY_OF(struct part);

/* The "{" of a namespace or of extern "C" that starts at the token, or NULL. */
static const char *opening_of_scope(const char *token)
{
    if (token_equals(token, "inline"))
        token = token_next(token);
    if (token_equals(token, "extern") && *token_next(token) == '"')
        token = token_next(token_next(token));
    else if (token_equals(token, "namespace"))
        while (token_is_word(token) || *token == ':')
            token = token_next(token);
    else
        return NULL;
    return *token == '{' ? token : NULL;
}

static bool is_launch(const char *token)
{
    return text_starts_with(token, "<<<");
}

/* As in `int n = count();`, which would run as the kernels are loaded. No device can do that. */
static bool is_computed_variable(const struct declaration *declaration)
{
    bool in_value = false, calls = false;
    for (const char *token = declaration->start; token < declaration->end;
         token = token_next(token)) {
        if (token_is_any(token, "const constexpr enum class struct union template typedef using "
                                "sizeof gridci_signature"))
            return false;
        in_value |= *token == '=';
        calls |= in_value && token_is_word(token) && *token_next(token) == '(';
    }
    return calls;
}

/* Under NVRTC a function needs no __device__, so only its body shows it to be host code. */
static bool is_host_only(const struct declaration *declaration)
{
    const char *start = declaration->start;
    if (token_equals(start, "extern"))
        start = token_next(start);
    if (token_equals(start, "template") && *token_next(start) != '<')
        return true; /* an instantiation, which an entry does not need */
    if (declaration->is_on_device)
        return false;
    if (!declaration->is_function)
        return is_computed_variable(declaration);
    for (const char *token = start; token < declaration->end; token = token_next(token))
        if (is_launch(token) || (text_starts_with(token, "cuda") &&
                                 isupper((unsigned char)token[4]) && *token_next(token) == '('))
            return true;
    return false;
}

static struct parts split(struct arena *arena, const char *token, const char *own_folder)
{
    struct parts parts = {0};
    bool is_users = true;
    const char *end = token; /* of the declaration that the token is in */
    for (; *token; token = token_end(token)) {
        token_follow_marker(token, own_folder, &is_users);
        if (token < end || !is_users || isspace((unsigned char)*token) || strchr("#;}", *token))
            continue;
        const char *opening = opening_of_scope(token);
        if (opening) {
            end = opening + 1;
            continue;
        }
        struct declaration declaration = declaration_read(arena, token);
        array_push(arena, &parts,
                   {declaration, !declaration.is_broken && is_host_only(&declaration)});
        end = declaration.end;
    }
    return parts;
}

static bool is_needed(const struct declaration *declaration, enum prune_roots roots,
                      const struct value *words)
{
    const char *start = declaration->start;
    if (declaration->is_broken || declaration->is_operator ||
        (declaration->is_on_device && roots == PRUNE_TO_DEVICE_CODE) ||
        (token_equals(start, "using") && token_equals(token_next(start), "namespace")))
        return true;
    /* A host function often has the same name as some kernel's variable. */
    bool needs_call = declaration->is_function && !declaration->is_on_device &&
                      !declaration->is_constexpr && !token_is_any(start, "typedef const");
    array_each (name, &declaration->names) {
        const struct value *called = value_get(words, *name);
        if (text_starts_with(*name, "gridci_") || (called && (called->boolean || !needs_call)))
            return true;
    }
    return false;
}

static void collect_words(struct arena *arena, const struct declaration *declaration,
                          struct pruned *pruned)
{
    bool is_about_namespace = false; /* as in `using namespace cub;` */
    for (const char *token = declaration->start; token < declaration->end;
         token = token_next(token)) {
        pruned->launches |= is_launch(token);
        is_about_namespace =
            token_equals(token, "namespace") || (is_about_namespace && *token != ';');
        if (!token_is_word(token))
            continue;
        const char *word = arena_copy(arena, token, (size_t)(token_end(token) - token));
        const char *next = token_next(token);
        if (text_starts_with(next, "::") || (*next == ';' && is_about_namespace))
            value_put(arena, pruned->words, arena_format(arena, "%s::", word),
                      value_boolean(false));
        bool is_call = *next == '(' || (*next == '<' && next == token_end(token));
        if (is_call || !value_get(pruned->words, word))
            value_put(arena, pruned->words, word, value_boolean(is_call));
    }
}

static void note_function(struct arena *arena, const struct declaration *declaration,
                          struct value *functions)
{
    array_each (name, &declaration->names)
        if (declaration->is_function && !value_get_flag(functions, *name))
            value_put(arena, functions, *name, value_boolean(declaration->is_kernel));
}

struct pruned prune(struct arena *arena, const char *source, const char *own_folder,
                    enum prune_roots roots, struct buffer *output)
{
    struct parts parts = split(arena, source, own_folder);
    struct pruned pruned = {value_map(arena)};
    pruned.functions = value_map(arena);
    pruned.words->exact_keys = pruned.functions->exact_keys = true;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = parts.count; i--;) {
            struct part *part = &parts.items[i];
            if (part->kept || part->is_host_only ||
                !is_needed(&part->declaration, roots, pruned.words))
                continue;
            grew = part->kept = true;
            collect_words(arena, &part->declaration, &pruned);
            note_function(arena, &part->declaration, pruned.functions);
        }
    }

    array_each (part, &parts) {
        if (part->kept)
            continue;
        buffer_add(output, source, (size_t)(part->declaration.start - source));
        token_keep_lines(part->declaration.start, part->declaration.end, output);
        source = part->declaration.end;
    }
    buffer_add_text(output, source);
    return pruned;
}
