#include "orchestrator/init/importer.h"

#include "base/text.h"
#include "matrix/expr/coerce.h"

void importer_omit(struct importer *importer, struct position at, const char *format, ...)
{
    struct arena *arena = importer->arena;
    struct omissions *omissions = &importer->outcome->omissions;
    va_list arguments;
    va_start(arguments, format);
    const char *what = arena_vformat(arena, format, arguments);
    va_end(arguments);
    array_each (known, omissions)
        if (known->line == at.line && text_equal(known->what, what))
            return;
    array_push(arena, omissions, {0});
    size_t place = omissions->count - 1;
    for (; place && omissions->items[place - 1].line > at.line; place--)
        omissions->items[place] = omissions->items[place - 1];
    omissions->items[place] = (struct omission){at.line, what};
}

void importer_omit_others(struct importer *importer, const struct value *map, const char *known,
                          const char *owner)
{
    struct strings keys = text_split(importer->arena, known, " ");
    array_each (member, &(map ?: &value_null)->members)
        if (text_index(member->key, keys.items) < 0)
            importer_omit(importer, member->at, "%s of %s", member->key, owner);
}

const char *importer_name_step(const struct importer *importer, const struct value *step)
{
    const char *name = coerce_text(importer->arena, workflow_step_name(importer->arena, step));
    return arena_format(importer->arena, "step '%.*s'", (int)strcspn(name, "\n"), name);
}

const struct value *importer_step_setting(const struct importer *importer, const struct value *step,
                                          const char *key)
{
    const struct value *of_job = value_get(importer->job->written, "defaults");
    const struct value *of_workflow = value_get(importer->workflow->root, "defaults");
    return value_get(step, key)
               ?: value_get(value_get(of_job, "run"), key)
               ?: value_get(value_get(of_workflow, "run"), key);
}
