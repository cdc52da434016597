#include "runners/suites/native/gtest_options.h"

#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/field.h"
#include "runners/suites/native/gtest_report.h"

/*
 * Linux allows an argument 128 KiB. --gtest_flagfile would take more, but GoogleTest copies its
 * filter for every case, and one of some megabytes costs more than the processes that it saves.
 */
enum { LONGEST_FILTER = 120 << 10 };

static const char *value_of(const char *word, const char *name)
{
    if (!text_starts_with(word, "--gtest_") || !text_starts_with(word + strlen("--gtest_"), name))
        return NULL;
    const char *rest = word + strlen("--gtest_") + strlen(name);
    return *rest == '=' ? rest + 1 : *rest ? NULL : "1";
}

/* The value of --gtest_NAME or else of GTEST_NAME; "1" for a bare flag, and NULL for neither. */
static const char *gtest_option(const struct strings *words, const struct environment *environment,
                                const char *name)
{
    SCOPED_BUFFER(variable);
    buffer_add_text(&variable, "GTEST_");
    unicode_add_upper(&variable, name);
    const char *value = environment_get(environment, variable.bytes);
    array_each (word, words)
        value = value_of(*word, name) ? value_of(*word, name) : value;
    return value;
}

bool gtest_switch(const struct strings *words, const struct environment *environment,
                  const char *name)
{
    const char *value = gtest_option(words, environment, name);
    return value && !(*value && strchr("0fF", *value));
}

enum { MOST_SEEDS = 99999 };

bool gtest_take_arguments(struct arena *arena, const struct strings *words, struct program *program,
                          struct error *error)
{
    array_each (word, words) {
        if (value_of(*word, "filter"))
            array_push(arena, &program->selectors, *word);
        else if (!value_of(*word, "output") && !value_of(*word, "brief") &&
                 !value_of(*word, "repeat") && !value_of(*word, "fail_fast"))
            array_push(arena, &program->arguments, *word);
    }
    const char *output = gtest_option(words, program->environment, "output");
    const char *bazels = environment_get(program->environment, "XML_OUTPUT_FILE");
    if (!output && bazels)
        output = arena_format(arena, "xml:%s", bazels);
    program->output = output && *output ? output : NULL;

    program->most_failures = gtest_switch(words, program->environment, "fail_fast");
    const char *seed = gtest_option(words, program->environment, "random_seed");
    if (gtest_switch(words, program->environment, "shuffle") && text_equal(seed ?: "0", "0"))
        array_push(arena, &program->arguments,
                   arena_format(arena, "--gtest_random_seed=%d", program->seed % MOST_SEEDS + 1));
    else
        program->seed = 0;
    const char *repeat = gtest_option(words, program->environment, "repeat");
    return field_count(arena, value_string(arena, repeat), "--gtest_repeat", 1, MOST_REPEATS,
                       &program->repeat, error) &&
           (!program->output || gtest_report_check(output, error));
}

static bool is_whole_list(const struct batch *batch)
{
    size_t enabled = 0;
    array_each (native, &batch->program->cases)
        enabled += !native->disabled;
    return batch->members.count == enabled;
}

void gtest_select(struct batch *batch, struct strings *words)
{
    struct worker *worker = batch->worker;
    struct arena *arena = &worker->arena;
    if (is_whole_list(batch)) {
        array_append(arena, words, &batch->program->selectors);
        return;
    }
    SCOPED_BUFFER(flag);
    size_t count = 0;
    array_each (member, &batch->members) {
        if (count && flag.length + strlen(member->native->name) > LONGEST_FILTER)
            break;
        buffer_add_text(&flag, count++ ? ":" : "--gtest_filter=");
        /* A filter has no way to quote its own punctuation. */
        for (const char *c = member->native->name; *c; c++)
            buffer_add_byte(&flag, strchr(":-*\n", *c) ? '?' : *c);
    }
    batch->members.count = count;
    array_push(arena, words, buffer_keep(&flag, arena));
    /* The listing has already applied these. */
    environment_set(arena, &worker->environment, "GTEST_TOTAL_SHARDS", NULL);
    environment_set(arena, &worker->environment, "GTEST_SHARD_INDEX", NULL);
}
