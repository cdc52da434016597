#include "device/cpu/compile/declaration.h"

#include "base/text.h"
#include "device/cpu/compile/token.h"

#define ATTRIBUTES "__attribute__ alignas decltype __typeof__ __launch_bounds__ noexcept throw"

struct reader {
    struct arena *arena;
    struct declaration *declaration;
    const char *word;   /* the latest, which is a name if a delimiter follows */
    const char *callee; /* the latest before a parenthesis, even among template arguments */
    int angles;         /* that are open */
    bool is_enum;
    bool in_value; /* after "=", or a class's ":" */
};

static void add_name(struct reader *reader, const char *word)
{
    if (word && token_is_word(word) && !token_is_any(word, "struct class union enum"))
        array_push(reader->arena, &reader->declaration->names,
                   arena_copy(reader->arena, word, (size_t)(token_end(word) - word)));
    reader->word = NULL;
}

static bool is_naming(const struct reader *reader)
{
    return !reader->angles && !reader->in_value && !reader->declaration->is_function;
}

/* Returns the last token that it has taken. */
static const char *read_word(struct reader *reader, const char *token)
{
    const char *next = token_next(token);
    if (token_is_any(token, ATTRIBUTES) && *next == '(')
        return token_closing(next);
    reader->is_enum |= token_equals(token, "enum");
    reader->declaration->is_constexpr |= token_equals(token, "constexpr");
    if (*next == '(')
        reader->callee = token;
    if (is_naming(reader) && token_equals(token, "operator"))
        reader->declaration->is_operator = reader->declaration->is_function = true;
    else if (is_naming(reader) && !token_equals(token, "final"))
        reader->word = token;
    return token;
}

static void read_brackets(struct reader *reader, const char *open, const char *close)
{
    const char *first = token_next(open);
    if (*open == '(' && is_naming(reader) && (*first == '*' || *first == '&')) {
        add_name(reader, token_next(first)); /* a pointer to a function or an array */
        reader->in_value = true;
    } else if (is_naming(reader) && !(*open == '[' && *first == '[')) {
        add_name(reader, reader->word);
        reader->declaration->is_function = *open == '(';
    }
    if (*open != '{')
        return;
    reader->in_value = false;
    for (const char *token = open; reader->is_enum && token < close; token = token_next(token))
        if (*token == '{' || *token == ',')
            add_name(reader, token_next(token));
}

/* Returns the last token that it has taken. */
static const char *read_mark(struct reader *reader, const char *token)
{
    if (token[1] && strchr("<>=!", *token) && token[1] == '=')
        return token + 1;
    if (text_starts_with(token, "::") || text_starts_with(token, "<<"))
        return token + 1;
    if (*token == '<' && !reader->in_value && !reader->declaration->is_function)
        reader->angles++;
    else if (*token == '>' && reader->angles)
        reader->angles--;
    else if (strchr("=:,", *token) && !reader->angles && !reader->declaration->is_function) {
        add_name(reader, reader->word);
        reader->in_value = *token != ',';
    }
    return token;
}

/* A constructor's `a{1}, b{2}` comes before its body. */
static bool ends_function(const struct reader *reader, const char *close)
{
    const char *next = token_next(close);
    return *close == '}' && (reader->declaration->is_function || reader->angles) && *next != ',' &&
           *next != '{' && !token_equals(next, "catch");
}

/* The declaration's last token, or NULL if its brackets do not match. */
static const char *read_to_end(struct reader *reader, const char *token)
{
    for (; !strchr(";)]}", *token); token = token_next(token)) {
        const char *first = token;
        bool opens = strchr("([{", *first);
        if (opens)
            token = token_closing(first);
        else
            token = token_is_word(first) ? read_word(reader, first) : read_mark(reader, first);
        if (!token)
            return NULL;
        if (opens)
            read_brackets(reader, first, token);
        if (opens && ends_function(reader, token))
            return token;
    }
    return *token == ';' ? token : NULL;
}

struct declaration declaration_read(struct arena *arena, const char *start)
{
    struct declaration declaration = {start};
    struct reader reader = {arena, &declaration};
    const char *last = read_to_end(&reader, start);
    declaration.is_broken = !last;
    declaration.end = last ? last + 1 : start + strlen(start);
    add_name(&reader, reader.angles ? reader.callee : reader.word); /* a "<" was a comparison */
    for (const char *token = start; token < declaration.end; token = token_next(token)) {
        declaration.is_on_device |= token_is_any(token, TOKEN_DEVICE_MARKS);
        declaration.is_kernel |= token_equals(token, "__global__");
    }
    return declaration;
}
