#include "device/cpu/rewrite.h"

#include <ctype.h>

#include "base/text.h"

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || !isascii(c);
}

static const char *skip_quoted(const char *text)
{
    char quote = *text++;
    while (*text && *text != quote && *text != '\n')
        text += *text == '\\' && text[1] ? 2 : 1;
    return text + (*text == quote);
}

/* R"mark(...)mark", from its first quote. Long PTX is often written so. */
static const char *skip_raw_string(const char *text)
{
    size_t length = strcspn(text + 1, "(");
    for (const char *end = text; (end = strchr(end + 1, ')'));)
        if (strncmp(end + 1, text + 1, length) == 0 && end[length + 1] == '"')
            return end + length + 2;
    return text + strlen(text);
}

/* The end of the token at `text`. A line marker or pragma is one token, as is any other byte. */
static const char *token_end(const char *text)
{
    if (*text == '#')
        return text + strcspn(text, "\n");
    if (*text == '"' || *text == '\'')
        return skip_quoted(text);
    if (!is_word_byte(*text))
        return text + (*text != '\0');
    const char *end = text;
    while (is_word_byte(*end) || (*end == '\'' && isdigit((unsigned char)*text)))
        end++;
    return *end == '"' && end[-1] == 'R' ? skip_raw_string(end) : end;
}

static const char *next_token(const char *text)
{
    do
        text = token_end(text);
    while (isspace((unsigned char)*text) || *text == '#');
    return text;
}

static bool is_word(const char *text, const char *word)
{
    return text_starts_with(text, word) && !is_word_byte(text[strlen(word)]);
}

/* NULL if `token` opens none, or it is never closed. */
static const char *closing_parenthesis(const char *token)
{
    for (int depth = 0; *token == '(' || (depth && *token); token = next_token(token))
        if (!(depth += (*token == '(') - (*token == ')')))
            return token;
    return NULL;
}

/* Stands in for the text that was dropped, so that later lines keep their numbers. */
static void keep_lines(const char *start, const char *end, struct buffer *output)
{
    for (const char *token = start; token < end; token = token_end(token)) {
        if (*token == '#')
            buffer_add(output, token, (size_t)(token_end(token) - token));
        for (const char *c = token; c < token_end(token); c++)
            if (*c == '\n')
                buffer_add_byte(output, '\n');
    }
}

/* Each of these returns the end of what it replaced, or NULL if `start` is not its business. */
static const char *rewrite_asm(const char *start, struct buffer *output)
{
    if (!is_word(start, "asm") && !is_word(start, "__asm__") && !is_word(start, "__asm"))
        return NULL;
    const char *token = next_token(start);
    while (is_word(token, "volatile") || is_word(token, "__volatile__"))
        token = next_token(token);
    const char *close = closing_parenthesis(token);
    if (!close)
        return NULL;
    buffer_add_text(output, "gridci::unsupported(\"inline PTX\")");
    keep_lines(start, close, output);
    return close + 1;
}

/* A condition that starts like "a b = " declares a variable, and no comma can come before it. */
static const char *rewrite_while(const char *start, struct buffer *output)
{
    if (!is_word(start, "while") || *next_token(start) != '(')
        return NULL;
    const char *open = next_token(start);
    for (const char *token = next_token(open); *token && !strchr("()", *token);
         token = next_token(token))
        if (*token == '{' || (*token == '=' && !strchr("=!<>", token[-1]) && token[1] != '='))
            return NULL;
    buffer_add(output, start, (size_t)(open + 1 - start));
    buffer_add_text(output, "gridci::lap(), ");
    return open + 1;
}

/* C++ takes alignas only before a declaration's other words, and CUDA after __shared__ too. */
static const char *rewrite_alignas(const char *start, struct buffer *output)
{
    const char *word = is_word(start, "thread_local") ? next_token(start) : "";
    const char *close = is_word(word, "alignas") ? closing_parenthesis(next_token(word)) : NULL;
    if (!close)
        return NULL;
    const char *open = next_token(word);
    buffer_format(output, "thread_local __attribute__((aligned%.*s))", (int)(close + 1 - open),
                  open);
    keep_lines(start, open, output);
    return close + 1;
}

static const char *rewrite_dynamic_shared(const char *start, struct buffer *output)
{
    if (!is_word(start, "extern") && !is_word(start, "thread_local"))
        return NULL;
    const char *type = NULL;
    const char *name = NULL;
    int keywords = 0;
    const char *token = start;
    for (; *token && !strchr("[;{=", *token); token = next_token(token)) {
        keywords += is_word(token, "extern") || is_word(token, "thread_local");
        if (is_word(token, "extern") || is_word(token, "thread_local"))
            type = token_end(token);
        name = token;
    }
    if (keywords != 2 || *token != '[' || *next_token(token) != ']' || name < type)
        return NULL;

    /* Further bounds, as in tile[][32], stay where they are. */
    const char *bounds = next_token(token) + 1;
    const char *end = bounds + strcspn(bounds, ";");
    buffer_add_text(output, "static thread_local");
    for (token = start; token < name; token = token_end(token))
        if (!is_word(token, "extern") && !is_word(token, "thread_local"))
            buffer_add(output, token, (size_t)(token_end(token) - token));
    buffer_format(output, " (*const %.*s)", (int)(token_end(name) - name), name);
    keep_lines(token_end(name), bounds, output);
    buffer_format(output, "%.*s = gridci::dynamic_shared()", (int)(end - bounds), bounds);
    return end;
}

/* The flag 3 after the file's name in `# 12 "file" 1 3` marks a system header. */
static bool marks_system_header(const char *marker, const char *end)
{
    while (end > marker && end[-1] != '"')
        if (*--end == '3')
            return true;
    return false;
}

static const char *(*const rules[])(const char *start, struct buffer *output) = {
    rewrite_asm, rewrite_while, rewrite_dynamic_shared, rewrite_alignas};

void rewrite_for_cpu(const char *source, struct buffer *output)
{
    bool in_system_header = false;
    while (*source) {
        const char *end = NULL;
        for (size_t i = 0; !end && !in_system_header && i < COUNT_OF(rules); i++)
            end = rules[i](source, output);
        if (!end) {
            end = token_end(source);
            buffer_add(output, source, (size_t)(end - source));
        }
        if (text_starts_with(source, "# "))
            in_system_header = marks_system_header(source, end);
        source = end;
    }
}
