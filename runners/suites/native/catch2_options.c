#include "runners/suites/native/catch2_options.h"

#include <stdlib.h>
#include <strings.h>

#include "base/path.h"
#include "base/text.h"

enum use { USE_PASS_ON, USE_SELECT, USE_REPLACE, USE_REPORTER, USE_OUT, USE_ABORT, USE_SEED };

/* Any other option is passed on, and has a value if a plain word follows it. */
static const struct option {
    const char *names;
    bool has_value;
    enum use use;
} options[] = {
    {"-s --success -b --break -e --nothrow -i --invisibles -# --filenames-as-tags "
     "--skip-benchmarks --benchmark-no-analysis",
     false, USE_PASS_ON},
    {"-f --input-file --shard-count --shard-index", true, USE_SELECT},
    {"-a --abort", false, USE_ABORT},
    {"-x --abortx", true, USE_ABORT},
    {"--allow-running-no-tests", false, USE_REPLACE},
    {"-d --durations -D --min-duration --colour-mode --wait-for-keypress", true, USE_REPLACE},
    {"-r --reporter", true, USE_REPORTER},
    {"-o --out", true, USE_OUT},
    {"--rng-seed", true, USE_SEED},
};

static struct option find_option(const char *word)
{
    SCOPED_ARENA(scratch);
    const char *name = arena_copy(&scratch, word, strcspn(word, " :="));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_index(name, text_split(&scratch, options[i].names, " ").items) >= 0)
            return options[i];
    return (struct option){NULL, true, USE_PASS_ON};
}

/* A reporter is "NAME" or "NAME::out=FILE::colour-mode=none"; without a file it writes to `out`. */
static bool take_reporter(struct arena *arena, const char *reporter, const char *out,
                          struct program *program, struct error *error)
{
    const char *own = strstr(reporter, "::out=");
    if (own) {
        own += strlen("::out=");
        const char *end = strstr(own, "::");
        out = end ? arena_copy(arena, own, (size_t)(end - own)) : own;
    }
    if (!*out || *out == '%' || text_equal(out, "-"))
        return true;
    const char *name = arena_copy(arena, reporter, strcspn(reporter, ":"));
    program->junit = path_join(arena, program->folder, out);
    return strcasecmp(name, "junit") == 0 ||
           error_set(error, STATUS_USAGE,
                     "each process would overwrite the %s report %s; ask for the junit reporter, "
                     "which gridci writes itself, or run the program as one test",
                     name, out);
}

static bool take_reporters(struct arena *arena, const struct strings *reporters, const char *out,
                           struct program *program, struct error *error)
{
    array_each (reporter, reporters)
        if (!take_reporter(arena, *reporter, out, program, error))
            return false;
    return reporters->count || take_reporter(arena, "console", out, program, error);
}

bool catch2_take_arguments(struct arena *arena, const struct strings *words,
                           struct program *program, struct error *error)
{
    /* With one seed its processes agree on the order, and a rerun proves something. */
    const char *seed = NULL;
    const char *out = "";
    struct strings reporters = {0};
    for (const char *const *word = words->items; word && *word; word++) {
        struct option option =
            **word == '-' ? find_option(*word) : (struct option){.use = USE_SELECT};
        const char *joined = **word == '-' ? strpbrk(*word, " :=") : NULL;
        bool apart = option.has_value && !joined && word[1] && (*word[1] != '-' || !word[1][1]);
        const char *value = apart ? word[1] : joined ? joined + 1 : "";

        if (option.use == USE_REPORTER)
            array_push(arena, &reporters, value);
        if (option.use == USE_OUT)
            out = value;
        if (option.use == USE_ABORT)
            program->most_failures = option.has_value ? (int)strtol(value, NULL, 10) : 1;
        if (option.use == USE_SEED && !text_equal(value, "time") &&
            !text_equal(value, "random-device"))
            seed = value;
        for (size_t part = 0; part <= apart && option.use <= USE_SELECT; part++)
            array_push(arena, option.use == USE_SELECT ? &program->selectors : &program->arguments,
                       word[part]);
        word += apart;
    }
    program->seed = seed ? 0 : program->seed;
    seed = seed ?: arena_format(arena, "%d", program->seed);
    array_push(arena, &program->arguments, arena_format(arena, "--rng-seed=%s", seed));
    return take_reporters(arena, &reporters, out, program, error);
}

void catch2_add_spec(struct buffer *buffer, const struct native_case *native)
{
    buffer_add_byte(buffer, '"');
    for (const char *c = native->name; *c; c++) {
        if (strchr("\\\",[]", *c))
            buffer_add_byte(buffer, '\\');
        buffer_add_byte(buffer, *c);
    }
    /* A hidden case may have the same name. */
    buffer_add_text(buffer, native->hidden ? "\"" : "\"~[.]");
}
