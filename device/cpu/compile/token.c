#include "device/cpu/compile/token.h"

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

const char *token_end(const char *text)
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

const char *token_next(const char *text)
{
    do
        text = token_end(text);
    while (isspace((unsigned char)*text) || *text == '#');
    return text;
}

bool token_equals(const char *text, const char *word)
{
    return text_starts_with(text, word) && !is_word_byte(text[strlen(word)]);
}

const char *token_closing(const char *token)
{
    for (int depth = 0; *token && (depth || strchr("([{", *token)); token = token_next(token))
        if (!(depth += (strchr("([{", *token) != NULL) - (strchr(")]}", *token) != NULL)))
            return token;
    return NULL;
}

void token_keep_lines(const char *start, const char *end, struct buffer *output)
{
    for (const char *token = start; token < end; token = token_end(token)) {
        if (*token == '#')
            buffer_add(output, token, (size_t)(token_end(token) - token));
        for (const char *c = token; c < token_end(token); c++)
            if (*c == '\n')
                buffer_add_byte(output, '\n');
    }
}

bool token_is_word(const char *text)
{
    return is_word_byte(*text) && !isdigit((unsigned char)*text);
}

bool token_is_any(const char *text, const char *words)
{
    size_t length = token_is_word(text) ? (size_t)(token_end(text) - text) : 0;
    for (; length && *words; words += strspn(words, " ")) {
        size_t own = strcspn(words, " ");
        if (own == length && memcmp(words, text, length) == 0)
            return true;
        words += own;
    }
    return false;
}

/* In `# 12 "file" 1 3`, flag 1 enters a file, 2 returns to one, and 3 marks a system header. */
void token_follow_marker(const char *token, const char *own_folder, bool *is_users)
{
    const char *end = token_end(token);
    const char *name =
        text_starts_with(token, "# ") ? memchr(token, '"', (size_t)(end - token)) : NULL;
    if (!name)
        return;
    const char *flags = token_end(name);
    if (text_starts_with(flags, " 1") || text_starts_with(flags, " 2"))
        *is_users =
            !memchr(flags, '3', (size_t)(end - flags)) && !text_starts_with(name + 1, own_folder);
}
