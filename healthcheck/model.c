#include "healthcheck/model.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

static struct strings words_of(struct arena *arena, const char *text)
{
    return text_split(arena, text, " \t-_,/()[]");
}

bool model_matches(const char *model, const char *name)
{
    SCOPED_ARENA(scratch);
    struct strings wanted = words_of(&scratch, model);
    struct strings present = words_of(&scratch, name);
    array_each (word, &wanted) {
        bool found = false;
        array_each (other, &present)
            found = found || strcasecmp(*word, *other) == 0;
        if (!found)
            return false;
    }
    return true;
}

const char *model_of(struct arena *arena, const char *name)
{
    struct strings words = words_of(arena, name);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (i && isdigit((unsigned char)*word))
            return arena_format(arena, "%s %s", words.items[i - 1], word);
        if (strpbrk(word, "0123456789"))
            return word;
    }
    return name;
}
