#include "matrix/project/variables.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "matrix/expr/template.h"
#include "matrix/project/reader.h"

/* The keys whose values hold paths. */
static const struct path_key {
    const char *name;
    enum {
        ALL_PATHS,
        SOME_PATHS, /* among options, which a variable may well leave out or split into several */
        FIRST_WORD, /* the rest may be a script, with variables of its own */
    } extent;
} path_keys[] = {
    {"working-directory"},
    {"artifacts"},
    {"programs"},
    {"gtest"},
    {"catch2"},
    {"kernels"},
    {"include"},
    {"ctest", SOME_PATHS},
    {"pytest", SOME_PATHS},
    {"args", SOME_PATHS},
    {"command", FIRST_WORD},
    {"wrapper", FIRST_WORD},
};

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

/* The NAME of an expression that is just env.NAME, or NULL. */
static const char *variable_in(const char *source)
{
    const char *name = text_starts_with(source, "env.") ? source + strlen("env.") : "";
    return *name && !name[name_length(name)] ? name : NULL;
}

enum { NO_LIST = -1 };
enum { WHOLE_ITEM = 256 }; /* a single quote around all of a list's item */

/* Doubles each dollar sign that a shell would leave alone. `*quote` is the one that is open. */
static void add_quoted(struct buffer *text, const char *written, int *quote)
{
    for (const char *c = written; *c; c++) {
        bool is_literal = *quote == '\'' || *quote == WHOLE_ITEM;
        if (*c == '\\' && c[1] && !is_literal) {
            buffer_add_byte(text, *c++);
            is_literal = true;
        } else if (*c == *quote || (!*quote && strchr("'\"", *c))) {
            *quote = *quote ? 0 : *c;
        }
        buffer_add(text, *c == '$' && is_literal ? "$$" : c, *c == '$' && is_literal ? 2 : 1);
    }
}

/* An argument with spaces may be a script for sh -c, which would run any text pasted into it. */
static bool may_be_script(const struct path_key *key, const struct template_pieces *pieces)
{
    array_each (piece, pieces)
        if (strpbrk(piece->text, " \t\n"))
            return text_equal(key->name, "args");
    return false;
}

/* `item` is its place in a list, or NO_LIST. */
static const struct value *defer_in_text(struct arena *arena, const struct value *string,
                                         const struct path_key *key, ptrdiff_t item)
{
    struct template_pieces pieces = {0};
    if (string->type != VALUE_STRING || !template_split(arena, string, &pieces, &(struct error){0}))
        return string;
    SCOPED_BUFFER(text);
    int quote = item != NO_LIST && may_be_script(key, &pieces) ? WHOLE_ITEM : 0;
    bool has_quotes = quote || (item == NO_LIST && key->extent == SOME_PATHS);
    array_each (piece, &pieces) {
        if (has_quotes)
            add_quoted(&text, piece->text, &quote);
        else
            buffer_add_text(&text, piece->text);
        if (!piece->source)
            break;
        const char *name = variable_in(piece->source);
        bool before_slash = piece[1].text && *piece[1].text == '/';
        bool leads = item <= 0 && !text.length;
        bool is_path = key->extent == FIRST_WORD
                           ? leads && before_slash
                           : before_slash || text_ends_with(piece->text, "/") ||
                                 (key->extent == ALL_PATHS && !text.length) ||
                                 (leads && text_equal(key->name, "ctest"));
        buffer_format(&text, name && is_path ? "${%s}" : "${{ %s }}",
                      name && is_path ? name : piece->source);
    }
    struct value *copy = value_copy(arena, string);
    copy->text = buffer_keep(&text, arena);
    return copy;
}

const struct value *variables_defer(struct reader *reader, const struct value *map)
{
    struct arena *arena = reader->arena;
    struct value *deferred = NULL;
    for (const struct path_key *key = path_keys; key < path_keys + COUNT_OF(path_keys); key++) {
        const struct value *written = value_get(map, key->name);
        if (!written)
            continue;
        struct value *value = value_copy(arena, defer_in_text(arena, written, key, NO_LIST));
        array_each (item, &value->items)
            *item = defer_in_text(arena, *item, key, item - value->items.items);
        deferred = deferred ?: value_copy(arena, map);
        value_put(arena, deferred, key->name, value);
    }
    return deferred ?: map;
}

struct variable {
    const char *name;
    const char *fallback; /* or NULL */
    const char *end;
};

/* False if what follows the dollar sign is none of the three forms. */
static bool read_variable(struct arena *arena, const char *text, struct variable *variable)
{
    bool braced = *text == '{';
    size_t length = name_length(text + braced);
    const char *rest = text + braced + length;
    *variable = (struct variable){arena_copy(arena, text + braced, length), .end = rest};
    if (!length || !braced)
        return length;
    const char *brace = strchr(rest, '}');
    if (!brace)
        return false;
    if (text_starts_with(rest, ":-"))
        variable->fallback = arena_copy(arena, rest + 2, (size_t)(brace - rest - 2));
    variable->end = brace + 1;
    return brace == rest || variable->fallback;
}

const char *variables_fill(struct arena *arena, const char *text,
                           const struct environment *environment, struct error *error)
{
    SCOPED_BUFFER(filled);
    for (const char *cursor = text; *cursor;) {
        struct variable variable;
        if (*cursor != '$' || !read_variable(arena, cursor + 1, &variable)) {
            buffer_add_byte(&filled, *cursor);
            cursor += text_starts_with(cursor, "$$") ? 2 : 1;
            continue;
        }
        const char *value = environment_get(environment, variable.name);
        if (!(value && *value) && !variable.fallback) {
            error_set(error, STATUS_USAGE, "%s is %s, and '%.200s' is built from it", variable.name,
                      value ? "empty" : "not set", text);
            return NULL;
        }
        buffer_add_text(&filled, value && *value ? value : variable.fallback);
        cursor = variable.end;
    }
    return buffer_keep(&filled, arena);
}

bool variables_fill_folder(struct arena *arena, const struct cell *cell, const char *given,
                           const struct environment *environment, const char **folder,
                           struct error *error)
{
    const char *filled = given ? variables_fill(arena, given, environment, error) : NULL;
    if (filled)
        *folder = path_join(arena, cell->folder, filled);
    return filled || !given;
}

/* Fills in the first `most` words. One that comes to nothing is left out, as by a shell. */
static bool fill_words(struct arena *arena, struct strings *words, size_t most,
                       const struct environment *environment, struct error *error)
{
    struct strings filled = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (i < most && !(word = variables_fill(arena, word, environment, error)))
            return false;
        if (*word || !*words->items[i])
            array_push(arena, &filled, word);
    }
    *words = filled;
    return true;
}

bool variables_fill_suite(struct arena *arena, struct suite *suite,
                          const struct environment *environment, struct error *error)
{
    bool is_script = text_equal(suite->kind, "run");
    if (suite->from_command_line)
        return fill_words(arena, &suite->include, SIZE_MAX, environment, error);
    if (!((is_script || fill_words(arena, &suite->subjects, SIZE_MAX, environment, error)) &&
          fill_words(arena, &suite->arguments, SIZE_MAX, environment, error) &&
          fill_words(arena, &suite->include, SIZE_MAX, environment, error) &&
          fill_words(arena, &suite->command, 1, environment, error) &&
          fill_words(arena, &suite->wrapper, 1, environment, error)))
        return false;
    /* CTest's entries run in folders of their own. */
    if (suite->wrapper.count && strchr(suite->wrapper.items[0], '/'))
        suite->wrapper.items[0] = path_join(arena, suite->folder, suite->wrapper.items[0]);
    return true;
}
