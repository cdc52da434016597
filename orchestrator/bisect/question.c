#include "orchestrator/bisect/question.h"

#include "base/data/json.h"

struct value *question_to_value(struct arena *arena, const struct question *question)
{
    struct value *map = value_map(arena);
    value_put_text(arena, map, "good", question->good);
    value_put_text(arena, map, "bad", question->bad);
    value_put_text(arena, map, "cell", question->cell);
    value_put(arena, map, "tests", value_from_strings(arena, &question->tests));
    value_put_text(arena, map, "metric", question->metric);
    value_put_number(arena, map, "attempts", question->attempts);
    value_put(arena, map, "options", question->options);
    return map;
}

struct strings question_tests(struct arena *arena, const struct question *question,
                              const struct probe *probe)
{
    struct strings only = {0};
    array_push(arena, &only, probe->only_test);
    return probe->only_test ? only : question->tests;
}

const char *question_options(struct arena *arena, const struct question *question,
                             const struct probe *probe)
{
    struct strings words = {0};
    if (probe->attempts > 1) {
        array_push(arena, &words, arena_format(arena, "--repeat=%d", probe->attempts));
        array_push(arena, &words, arena_format(arena, "--reruns=%d", probe->attempts - 1));
        array_push(arena, &words, arena_format(arena, "--seed=%d", probe->seed));
    }
    if (question->metric) {
        array_push(arena, &words, arena_format(arena, "--against=%s", question->good));
        array_push(arena, &words, "--regressions=allow");
    }
    if (probe->threshold > 0)
        array_push(arena, &words,
                   arena_format(arena, "--threshold=%.3f%%", 100 * probe->threshold));
    array_each (word, value_get_items(question->options, "arguments"))
        array_push(arena, &words, (*word)->text);
    struct value *options = value_copy(arena, question->options);
    if (words.count)
        value_put(arena, options, "arguments", value_from_strings(arena, &words));
    return options->members.count ? json_text(arena, options) : "";
}
