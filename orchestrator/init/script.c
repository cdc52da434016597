#include "orchestrator/init/script.h"

#include <regex.h>

#include "base/buffer.h"
#include "base/text.h"

#define EXPRESSION "\\$\\{\\{[^{}\"]*\\}\\}"
#define BARE_TEXT "([^][ \t$`\"'\\\\|&;<>(){}*?~#]|" EXPRESSION ")"
#define QUOTED_TEXT "([^$`\"\\\\]|" EXPRESSION ")"
#define ARGUMENTS "(( |" BARE_TEXT "|\"" QUOTED_TEXT "*\"|'[^']*')*)$"
#define LAUNCHERS "((uv|poetry|pdm|pixi|pipenv|hatch) run |python[0-9.]* -m )*"

#define COMMAND_START "(^|[;&|(]|then |do )[ \t]*([A-Z_0-9]+=[^ ]* +)*"
#define WRAPPERS "((sudo|time|timeout|env|xvfb-run|torchrun|mpirun|[a-z]+ run) ([^ \n]+ )*)?"
#define TEST_TOOLS                                                                                 \
    "([^ \n]*/)?(pytest|py\\.test|ctest|tox|nox|python[0-9.]* (-[^ ]+ )*-m (pytest|unittest)|"     \
    "(make|ninja|cargo|bazel|meson|go) ([^ \n]+ )*(test|tests|check))( |$)"
#define TEST_SCRIPTS "(\\./|(ba)?sh |python[0-9.]* )([^ \n]*[/_-])?tests?([_-][^ /\n]*)?\\.(sh|py)"

enum { GROUP_LIMIT = 8 };

/* `groups` may be NULL. A group that did not match is "". */
static bool match(struct arena *arena, const char *pattern, const char *text,
                  const char *groups[GROUP_LIMIT])
{
    regex_t regex;
    regmatch_t found[GROUP_LIMIT];
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        out_of_memory();
    bool matched = regexec(&regex, text, groups ? GROUP_LIMIT : 0, found, 0) == 0;
    regfree(&regex);
    for (size_t i = 0; matched && groups && i < GROUP_LIMIT; i++)
        groups[i] = found[i].rm_so < 0 ? ""
                                       : arena_copy(arena, text + found[i].rm_so,
                                                    (size_t)(found[i].rm_eo - found[i].rm_so));
    return matched;
}

/* Takes one line from `*rest`, with those that a backslash joins to it. */
static const char *next_line(struct arena *arena, const char **rest)
{
    SCOPED_BUFFER(line);
    const char *cursor = *rest;
    while (*cursor && *cursor != '\n') {
        if (!text_starts_with(cursor, "\\\n")) {
            buffer_add_byte(&line, *cursor++);
            continue;
        }
        cursor += strlen("\\\n");
        if (text_ends_with(buffer_text(&line), " "))
            cursor += strspn(cursor, " ");
    }
    *rest = cursor + (*cursor == '\n');
    return text_trim(arena, buffer_text(&line));
}

bool script_runs_tests(const char *script)
{
    SCOPED_ARENA(scratch);
    while (*script) {
        const char *line = next_line(&scratch, &script);
        if (*line != '#' && !match(&scratch, " (install|add) |--version", line, NULL) &&
            match(&scratch, COMMAND_START WRAPPERS "(" TEST_TOOLS "|" TEST_SCRIPTS ")", line, NULL))
            return true;
    }
    return false;
}

/* Whether the line is a whole command, after which the next line always runs. */
static bool is_self_contained(struct arena *arena, const char *line)
{
    if (!text_shell_words(arena, line, &(struct strings){0}) ||
        match(arena, "<<|[&|{(]$|(^|[ ;])(exit|return)", line, NULL))
        return false;
    return !match(arena, "(^|[;&|] *)((if|for|while|until|case|function) |[({])", line, NULL) ||
           match(arena, "^if [^;]*; *then [^;]*; *fi$", line, NULL);
}

static bool read_export(struct arena *arena, const char *line, const char *before,
                        struct value *exports)
{
    const char *groups[GROUP_LIMIT];
    if ((!match(arena, "^export ([A-Za-z_0-9]+)=(" BARE_TEXT "+)$", line, groups) &&
         !match(arena, "^export ([A-Za-z_0-9]+)=\"(" QUOTED_TEXT "+)\"$", line, groups)) ||
        strstr(before, groups[1]) || value_get(exports, groups[1]) || script_runs_tests(before))
        return false;
    value_put_text(arena, exports, groups[1], groups[2]);
    return true;
}

static const struct value *read_call(struct arena *arena, const char *line)
{
    const char *groups[GROUP_LIMIT];
    struct value *suite = value_map(arena);
    if (match(arena, "^(" LAUNCHERS "pytest)($| " ARGUMENTS ")", line, groups) &&
        !match(arena, " --(co|collect-only|version)( |$)", line, NULL)) {
        value_put_text(arena, suite, "pytest", text_trim(arena, groups[4]));
        value_put_text(arena, suite, "command", text_equal(groups[1], "pytest") ? NULL : groups[1]);
    } else if (match(arena, "^ctest --test-dir[ =]" ARGUMENTS, line, groups)) {
        value_put_text(arena, suite, "ctest", groups[1]);
    } else if (match(arena, "^ctest($| " ARGUMENTS ")", line, groups) &&
               !match(arena, " --(test-dir|preset)", line, NULL)) {
        value_put_text(arena, suite, "ctest", arena_format(arena, ".%s", groups[1]));
    }
    return suite->members.count ? suite : NULL;
}

struct script script_read(struct arena *arena, const char *text)
{
    struct script script = {.exports = value_map(arena)};
    SCOPED_BUFFER(kept);
    bool certain = true; /* whether the line is a top-level command that always runs */
    bool plain = true;
    for (const char *rest = text; *rest;) {
        const char *start = rest;
        const char *line = next_line(arena, &rest);
        if (certain && read_export(arena, line, buffer_text(&kept), script.exports))
            continue;
        buffer_add(&kept, start, (size_t)(rest - start));
        if (match(arena, "^(#|$|set( -[euxo]+| pipefail)+$)", line, NULL))
            continue;
        certain = certain && is_self_contained(arena, line);
        const struct value *call = read_call(arena, line);
        if (call)
            array_push(arena, &script.calls, call);
        else if (plain && !script.calls.count && !script.activation &&
                 match(arena, "^((source|\\.) [^ ;&|]*activate|conda activate [^ ;&|]+)$", line,
                       NULL))
            script.activation = line;
        else
            plain = false;
    }
    if (!plain)
        script.calls.count = 0;
    script.text = buffer_keep(&kept, arena);
    return script;
}
