#include "orchestrator/init/generated.h"

#include <ctype.h>

#include "base/data/yaml.h"
#include "base/hash.h"
#include "base/text.h"
#include "matrix/project/project.h"

#define CHECKSUM_LINE "# gridci init --update tells edits by this checksum: "
#define SOURCE "SOURCE: "
#define BRANCHES "branches: ["
#define SUBMODULES "submodules: recursive"

enum { CHECKSUM_LENGTH = 16 };

/* In the order of the WITH_ flags. */
static const char *const checkout_inputs[] = {SUBMODULES, "fetch-depth: 0", "lfs: true", NULL};

/* The first release wrote no checksums. These are of its files, after strip_options. */
static const char *const unsigned_checksums[] = {
    "7bd1f75cfa63ecf7", /* the test workflow */
    "ad045d7b2ab2476d", /* with --static */
    "fdb72be85f9ce66b", /* with --static and containers */
    "d6d454cda2019c39", /* the nightly workflow */
    "320062312810defa", /* with --pages */
    "343e2df8f1ee542f", /* the retry workflow */
    "de1ea5bd5c43f129", /* the action that gets gridci */
    NULL,
};

/* Without blank lines, and without spaces at their ends. */
static struct strings lines_of(struct arena *arena, const char *text)
{
    struct strings all = text_split(arena, text, "\r\n");
    struct strings lines = {0};
    array_each (line, &all) {
        size_t length = strlen(*line);
        while (length && isspace((unsigned char)(*line)[length - 1]))
            length--;
        if (length)
            array_push(arena, &lines, arena_copy(arena, *line, length));
    }
    return lines;
}

/* What follows `prefix` after the line's indentation, or NULL. */
static const char *after(const char *line, const char *prefix)
{
    line += strspn(line, " ");
    return text_starts_with(line, prefix) ? line + strlen(prefix) : NULL;
}

static const char *source_in(struct arena *arena, const char *line)
{
    const char *text = after(line, SOURCE);
    const struct value *value = text ? yaml_parse(arena, text, "", &(struct error){0}) : NULL;
    return value && value->type == VALUE_STRING && strchr(value->text, '@') ? value->text : NULL;
}

static const char *branches_in(struct arena *arena, const char *line)
{
    const char *text = after(line, BRANCHES);
    return text && text_ends_with(text, "]") ? arena_copy(arena, text, strlen(text) - 1) : NULL;
}

static const char *config_in(struct arena *arena, const char *line)
{
    const char *text =
        after(line, "gridci plan --config ") ?: after(line, "gridci report --config ");
    struct strings words = {0};
    if (text)
        text_shell_words(arena, text, &words);
    return words.count ? words.items[0] : NULL;
}

const char *generated_checkout_inputs(struct arena *arena, unsigned checkout)
{
    struct strings lines = {0};
    for (size_t i = 0; checkout_inputs[i]; i++)
        if (checkout >> i & 1)
            array_push(arena, &lines, checkout_inputs[i]);
    return lines.count ? text_join(arena, &lines, "\n") : NULL;
}

void generated_read_options(struct arena *arena, const char *text, struct saved_options *saved)
{
    struct strings lines = lines_of(arena, text);
    array_each (line, &lines) {
        saved->source = saved->source ?: source_in(arena, *line);
        saved->branches = saved->branches ?: branches_in(arena, *line);
        saved->config = saved->config ?: config_in(arena, *line);
        saved->static_cells |= after(*line, "GRIDCI_CHOSEN:") != NULL;
        saved->pages |= after(*line, "uses: actions/deploy-pages@") != NULL;
        int input = text_index(after(*line, ""), checkout_inputs);
        saved->checkout |= input < 0 ? 0 : 1U << input;
    }
}

/* A source or branches that an update keeps are no edit, so their lines do not count. */
static const char *checksum_of(struct arena *arena, const struct strings *lines,
                               const struct saved_options *saved)
{
    struct hash hash = hash_start();
    array_each (line, lines) {
        const char *source = source_in(arena, *line);
        const char *branches = branches_in(arena, *line);
        if (source && text_equal(source, saved->source ?: ""))
            hash_add_text(&hash, SOURCE);
        else if (branches && text_equal(branches, saved->branches ?: ""))
            hash_add_text(&hash, BRANCHES);
        else if (!after(*line, CHECKSUM_LINE))
            hash_add_text(&hash, *line);
    }
    return arena_copy(arena, hash_finish_hex(&hash, arena), CHECKSUM_LENGTH);
}

const char *generated_add_checksum(struct arena *arena, const char *text)
{
    struct saved_options saved = {0};
    struct strings lines = lines_of(arena, text);
    generated_read_options(arena, text, &saved);
    return arena_format(arena, "%s\n" CHECKSUM_LINE "%s\n", text,
                        checksum_of(arena, &lines, &saved));
}

/* The checksum that is written in the file, or NULL. */
static const char *checksum_in(const struct strings *lines)
{
    array_each (line, lines)
        if (after(*line, CHECKSUM_LINE))
            return after(*line, CHECKSUM_LINE);
    return NULL;
}

bool generated_is_current(const char *earlier, const char *text)
{
    SCOPED_ARENA(scratch);
    struct saved_options then = {0}, now = {0};
    struct strings earlier_lines = lines_of(&scratch, earlier);
    struct strings lines = lines_of(&scratch, text);
    generated_read_options(&scratch, earlier, &then);
    generated_read_options(&scratch, text, &now);
    return text_equal(checksum_in(&earlier_lines) ?: "", checksum_in(&lines)) &&
           (!now.source || text_equal(then.source ?: "", now.source));
}

static const char *without(struct arena *arena, const char *line, const char *part)
{
    const char *found = strstr(line, part);
    return found ? arena_format(arena, "%.*s%s", (int)(found - line), line, found + strlen(part))
                 : line;
}

/* Removes from a file of the first release all that depends on options or on cells. */
static struct strings strip_options(struct arena *arena, const struct strings *lines,
                                    const struct saved_options *saved, bool *has_cells)
{
    const char *name = saved->config ?: PROJECT_FILE;
    const char *option = arena_format(arena, " --config %s", text_shell_quote(arena, name));
    struct strings kept = {0};
    array_each (line, lines) {
        bool is_cell = (after(*line, "- {\"") && strstr(*line, "\"gridci\":{")) ||
                       after(*line, "- ${{ matrix.gridci.runs-on[") ||
                       after(*line, "${{ matrix.gridci.runs-on }}");
        *has_cells |= is_cell;
        if (after(*line, SOURCE "${{ vars.GRIDCI_SOURCE }}"))
            array_push(arena, &kept, SOURCE);
        else if (!is_cell && !after(*line, SUBMODULES))
            array_push(arena, &kept,
                       without(arena, *line, after(*line, "# Tests the cells of") ? name : option));
    }
    return kept;
}

enum edits generated_find_edits(const char *text, const struct saved_options *saved)
{
    SCOPED_ARENA(scratch);
    struct strings lines = lines_of(&scratch, text);
    const char *checksum = checksum_in(&lines);
    if (checksum)
        return text_equal(checksum, checksum_of(&scratch, &lines, saved)) ? EDITS_NONE : EDITS_MADE;
    bool has_cells = false;
    lines = strip_options(&scratch, &lines, saved, &has_cells);
    if (text_index(checksum_of(&scratch, &lines, saved), unsigned_checksums) < 0)
        return EDITS_MADE;
    return has_cells ? EDITS_IN_CELLS_UNKNOWN : EDITS_NONE;
}
