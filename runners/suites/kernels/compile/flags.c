#include "runners/suites/kernels/compile/flags.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"

static bool is_either(const char *flag, const char *short_name, const char *long_name)
{
    return text_equal(flag, short_name) || text_equal(flag, long_name);
}

struct strings flags_for_any_step(struct arena *arena, const struct strings *flags)
{
    struct strings kept = {0};
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (is_either(flag, "-x", "--x"))
            i++;
        else if (is_either(flag, "-dc", "--device-c"))
            array_push(arena, &kept, "-rdc=true");
        else if (!is_either(flag, "-x=cu", "--x=cu") && !is_either(flag, "-c", "--compile"))
            array_push(arena, &kept, flag);
    }
    return kept;
}

/* NULL if the flag is another option's. Only a one-letter name may have its value joined on. */
static const char *value_of(const struct strings *flags, size_t index, const char *name)
{
    if (!text_starts_with(flags->items[index], name))
        return NULL;
    const char *rest = flags->items[index] + strlen(name);
    if (!*rest)
        return index + 1 < flags->count ? flags->items[index + 1] : NULL;
    if (*rest == '=')
        return rest + 1;
    return strlen(name) == strlen("-D") ? rest : NULL;
}

/* A comma that is part of a value is written "\,". */
static void add_list(struct arena *arena, const char *list, struct strings *values)
{
    while (list && *list) {
        SCOPED_BUFFER(value);
        for (; *list && *list != ','; list++) {
            list += text_starts_with(list, "\\,");
            buffer_add_byte(&value, *list);
        }
        list += *list == ',';
        if (value.length)
            array_push(arena, values, buffer_keep(&value, arena));
    }
}

void flags_add_values(struct arena *arena, const struct strings *flags, const char *short_name,
                      const char *long_name, struct strings *values)
{
    for (size_t i = 0; i < flags->count; i++)
        add_list(arena, value_of(flags, i, short_name) ?: value_of(flags, i, long_name), values);
}

/* Libraries are skipped: they can be large, and the linker reports them as inputs. */
void flags_hash(const struct strings *flags, struct hash *hash)
{
    SCOPED_ARENA(scratch);
    struct error ignored;
    array_each (flag, flags) {
        hash_add_text(hash, *flag);
        struct strings words = text_split(&scratch, *flag, "=,@");
        array_each (word, &words)
            if (!text_ends_with(*word, ".a") && !strstr(*word, ".so") && file_exists(*word) &&
                !file_is_folder(*word))
                hash_add_file(hash, *word, &ignored);
    }
}
