#include "runners/output/secrets.h"

#include <limits.h>
#include <strings.h>
#include <sys/param.h>

#include "base/text.h"

/* Hiding a guessed secret such as "1" or "false" would only garble the log. */
enum { SHORTEST_GUESSED = 6 };

static bool looks_secret(struct arena *arena, const char *name)
{
    static const char *const endings[] = {"TOKEN",    "SECRET",     "SECRETS",
                                          "PASSWORD", "PASSWD",     "PASSPHRASE",
                                          "APIKEY",   "CREDENTIAL", "CREDENTIALS"};
    static const char *const whole_words[] = {"KEY", "PAT", "PASS", "AUTH"};
    struct strings words = text_split(arena, name, "_-.");
    array_each (word, &words) {
        size_t length = strlen(*word);
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            if (length >= strlen(endings[i]) &&
                strcasecmp(*word + length - strlen(endings[i]), endings[i]) == 0)
                return true;
        for (size_t i = 0; i < COUNT_OF(whole_words); i++)
            if (strcasecmp(*word, whole_words[i]) == 0)
                return true;
    }
    return false;
}

const char *secrets_next_url_password(const char *text, size_t *length)
{
    for (const char *authority = text; (authority = strstr(authority, "://"));) {
        authority += strlen("://");
        /* The last @ counts, as people leave one in a user's name or a password unescaped. */
        const char *at = authority + strcspn(authority, "/ \t\n");
        while (at > authority && *at != '@')
            at--;
        const char *colon = memchr(authority, ':', (size_t)(at - authority));
        if (colon) {
            *length = (size_t)(at - colon) - 1;
            return colon + 1;
        }
    }
    return NULL;
}

static void add_url_passwords(struct arena *arena, const char *value, struct strings *secrets)
{
    size_t length;
    for (const char *password = value; (password = secrets_next_url_password(password, &length));)
        if (length >= SHORTEST_GUESSED)
            array_push(arena, secrets, arena_copy(arena, password, length));
}

struct strings secrets_find(struct arena *arena, const struct environment *environment,
                            const struct strings *declared)
{
    struct strings secrets = {0};
    array_each (entry, &environment->entries) {
        const char *name = arena_copy(arena, *entry, strcspn(*entry, "="));
        const char *value = *entry + strlen(name) + 1;
        bool is_declared = text_index(name, declared->items) >= 0;
        add_url_passwords(arena, value, &secrets);
        if (!is_declared && !looks_secret(arena, name))
            continue;
        struct strings lines = text_split(arena, value, "\r\n");
        array_each (line, &lines)
            if (is_declared || strlen(*line) >= SHORTEST_GUESSED)
                array_push(arena, &secrets, *line);
    }
    return secrets;
}

void secrets_hide(const struct strings *secrets, const char *bytes, size_t length,
                  struct buffer *output)
{
    /* Marked first and replaced after, so that secrets which overlap are hidden whole. */
    SCOPED_ARENA(scratch);
    bool *hidden = arena_new_array(&scratch, bool, length + 1);
    array_each (secret, secrets) {
        size_t size = strlen(*secret);
        for (const char *at = bytes;
             (at = memmem(at, length - (size_t)(at - bytes), *secret, size)); at++)
            memset(hidden + (at - bytes), true, size);
    }
    for (size_t start = 0, end = 0; start < length; start = end) {
        while (end < length && hidden[end] == hidden[start])
            end++;
        if (hidden[start])
            buffer_add_text(output, "***");
        else
            buffer_add(output, bytes + start, end - start);
    }
}

const char *secrets_hide_text(struct arena *arena, const struct strings *secrets, const char *text)
{
    array_each (secret, secrets) {
        if (!strstr(text, *secret))
            continue;
        SCOPED_BUFFER(hidden);
        secrets_hide(secrets, text, strlen(text), &hidden);
        return buffer_keep(&hidden, arena);
    }
    return text;
}

size_t secrets_safe_cut(const struct strings *secrets, const char *bytes, size_t length)
{
    bool in_secret[UCHAR_MAX + 1] = {0};
    array_each (secret, secrets)
        for (const char *c = *secret; *c; c++)
            in_secret[(unsigned char)*c] = true;
    while (length && in_secret[(unsigned char)bytes[length - 1]])
        length--;
    return length;
}

void secrets_trim_cut(const struct strings *secrets, struct capture_ends *ends)
{
    size_t from_head = 0;
    size_t from_tail = 0;
    array_each (secret, secrets) {
        size_t size = strlen(*secret);
        for (size_t part = 1; ends->omitted && part < size && part <= ends->head_length; part++) {
            if (memcmp(ends->head + ends->head_length - part, *secret, part) == 0)
                from_head = MAX(from_head, part);
            if (memcmp(ends->tail, *secret + size - part, part) == 0)
                from_tail = MAX(from_tail, part);
        }
    }
    ends->head_length -= from_head;
    ends->tail += from_tail;
    ends->tail_length -= from_tail;
    ends->omitted += from_head + from_tail;
}
