#include "device/cpu/compile/rewrite.h"

#include "base/text.h"
#include "device/cpu/compile/token.h"

struct rewriter {
    struct buffer *output;
    const char *anchor;     /* a token still to come, or NULL */
    struct buffer addition; /* what is to follow it */
};

/* Adds the tokens on one line. */
static void add_tokens(const char *start, const char *end, struct buffer *output)
{
    for (const char *token = start; token < end; token = token_end(token))
        if (*token == '#' || memchr(token, '\n', (size_t)(token_end(token) - token)))
            buffer_add_byte(output, ' ');
        else
            buffer_add(output, token, (size_t)(token_end(token) - token));
}

/* The first token outside brackets that is one of `marks`, or the end. */
static const char *find_mark(const char *token, const char *marks)
{
    for (; !strchr(marks, *token); token = token_next(token))
        if (strchr("([{", *token) && !(token = token_closing(token)))
            return "";
    return token;
}

/* Each rule returns the end of what it replaced, or NULL if it does not apply at `start`. */
static const char *rewrite_asm(struct rewriter *rewriter, const char *start)
{
    if (!token_is_any(start, "asm __asm__ __asm"))
        return NULL;
    const char *token = token_next(start);
    while (token_is_any(token, "volatile __volatile__"))
        token = token_next(token);
    const char *close = *token == '(' ? token_closing(token) : NULL;
    if (!close)
        return NULL;
    const char *text = token_next(token);
    bool is_empty = text_starts_with(text, "\"\"") && *token_next(text) != '"' &&
                    !memmem(text, (size_t)(close - text), "\"=", 2); /* an output, as in "=r" */
    buffer_add_text(rewriter->output, is_empty ? "asm volatile(\"\" ::: \"memory\")"
                                               : "gridci::unsupported(\"inline PTX\")");
    token_keep_lines(start, close, rewriter->output);
    return close + 1;
}

/* A condition that starts like "a b = " declares a variable, and no comma can come before it. */
static const char *rewrite_while(struct rewriter *rewriter, const char *start)
{
    if (!token_equals(start, "while") || *token_next(start) != '(')
        return NULL;
    const char *open = token_next(start);
    for (const char *token = token_next(open); *token && !strchr("()", *token);
         token = token_next(token))
        if (*token == '{' || (*token == '=' && !strchr("=!<>", token[-1]) && token[1] != '='))
            return NULL;
    buffer_add(rewriter->output, start, (size_t)(open + 1 - start));
    buffer_add_text(rewriter->output, "gridci::loop_iteration(), ");
    return open + 1;
}

static const char *rewrite_launch_bounds(struct rewriter *rewriter, const char *start)
{
    const char *open = token_equals(start, "__launch_bounds__") ? token_next(start) : "";
    const char *close = *open == '(' ? token_closing(open) : NULL;
    if (!close)
        return NULL;
    const char *body = find_mark(token_next(close), "{;");
    if (*body == '{') {
        rewriter->anchor = body;
        buffer_add_text(&rewriter->addition, "gridci::check_launch_bounds");
        add_tokens(open, close + 1, &rewriter->addition);
        buffer_add_byte(&rewriter->addition, ';');
    }
    token_keep_lines(start, close, rewriter->output);
    return close + 1;
}

/* A declaration of an array in shared memory, from its first word that says so. */
struct shared_array {
    bool is_extern;
    const char *name, *bracket, *end;
};

static bool read_shared_array(const char *start, struct shared_array *array)
{
    if (!token_is_any(start, "extern thread_local"))
        return false;
    bool is_shared = false;
    *array = (struct shared_array){0};
    const char *token = start;
    for (; *token && !strchr("[;{=", *token); token = token_next(token)) {
        is_shared |= token_equals(token, "thread_local");
        array->is_extern |= token_equals(token, "extern");
        array->name = token;
    }
    array->bracket = token;
    array->end = find_mark(token, ";");
    return is_shared && *token == '[' && *array->end && token_is_word(array->name);
}

/* Its alignment is dropped, as that memory starts a page. */
static const char *rewrite_dynamic_shared(struct rewriter *rewriter, const char *start)
{
    struct buffer *output = rewriter->output;
    struct shared_array array;
    if (!read_shared_array(start, &array) || !array.is_extern)
        return NULL;
    buffer_add_text(output, "static thread_local ");
    for (const char *token = start; token < array.name; token = token_end(token)) {
        if (token_is_any(token, "alignas __attribute__") && token_closing(token_next(token)))
            token = token_closing(token_next(token));
        else if (!token_is_any(token, "extern thread_local __device__"))
            add_tokens(token, token_end(token), output);
    }
    buffer_add_text(output, " (&");
    add_tokens(array.name, array.bracket, output);
    buffer_add_text(output, ")[]");
    const char *bound = token_next(token_closing(array.bracket));
    for (; *bound == '['; bound = token_next(token_closing(bound))) /* as in tile[][32] */
        add_tokens(bound, token_closing(bound) + 1, output);
    buffer_add_text(output, " = gridci::dynamic_shared()");
    token_keep_lines(start, array.end, output);
    return array.end;
}

/* C++ takes alignas only before a declaration's other words, and CUDA after __shared__ too. */
static const char *rewrite_static_shared(struct rewriter *rewriter, const char *start)
{
    if (!token_equals(start, "thread_local"))
        return NULL;
    struct shared_array array;
    if (read_shared_array(start, &array) && !rewriter->anchor) {
        rewriter->anchor = array.end;
        buffer_add_text(&rewriter->addition, "static_assert(sizeof ");
        add_tokens(array.name, array.bracket, &rewriter->addition);
        buffer_add_text(&rewriter->addition,
                        " <= 48 << 10, \"a block has at most 48 KiB of static shared memory\");");
    }
    buffer_add_text(rewriter->output, "thread_local __attribute__((aligned(16)))");
    const char *open =
        token_equals(token_next(start), "alignas") ? token_next(token_next(start)) : "";
    const char *close = *open == '(' ? token_closing(open) : NULL;
    if (!close)
        return token_end(start);
    buffer_add_text(rewriter->output, " __attribute__((aligned");
    add_tokens(open, close + 1, rewriter->output);
    buffer_add_text(rewriter->output, "))");
    token_keep_lines(start, close, rewriter->output);
    return close + 1;
}

static const char *(*const rules[])(struct rewriter *rewriter, const char *start) = {
    rewrite_asm, rewrite_while, rewrite_launch_bounds, rewrite_dynamic_shared,
    rewrite_static_shared};

void rewrite_for_cpu(const char *source, const char *own_folder, struct buffer *output)
{
    struct rewriter rewriter = {output};
    bool is_users = true;
    while (*source) {
        const char *end =
            token_is_any(source, TOKEN_DEVICE_MARKS " __host__") ? token_end(source) : NULL;
        for (size_t i = 0; !end && is_users && i < COUNT_OF(rules); i++)
            end = rules[i](&rewriter, source);
        if (!end) {
            end = token_end(source);
            buffer_add(output, source, (size_t)(end - source));
        }
        if (rewriter.anchor && end > rewriter.anchor) {
            buffer_add_text(output, buffer_text(&rewriter.addition));
            buffer_release(&rewriter.addition);
            rewriter = (struct rewriter){output};
        }
        token_follow_marker(source, own_folder, &is_users);
        source = end;
    }
    buffer_release(&rewriter.addition);
}
