#include "matrix/project/placement.h"

#include "base/text.h"
#include "matrix/expr/coerce.h"
#include "matrix/expr/field.h"

static bool read_runs_on(struct arena *arena, const struct value *runs_on,
                         struct placement *placement, struct error *error)
{
    static const char *const keys[] = {"group", "labels", NULL};
    if (runs_on->type != VALUE_MAP)
        return field_strings(arena, runs_on, "runs-on", &placement->labels, error);
    return field_check_keys(arena, runs_on, "runs-on", keys, error) &&
           field_text(arena, value_get(runs_on, "group"), "group", &placement->group, error) &&
           field_strings(arena, value_get(runs_on, "labels"), "labels", &placement->labels, error);
}

static bool read_container(struct arena *arena, const struct value *container,
                           struct placement *placement, struct error *error)
{
    static const char *const keys[] = {"image",   "options",     "env", "ports",
                                       "volumes", "credentials", NULL};
    bool is_map = container->type == VALUE_MAP;
    const char *image = "";
    const char *options = "";
    if ((is_map && !field_check_keys(arena, container, "container", keys, error)) ||
        !field_text(arena, is_map ? value_get(container, "image") : container, "image", &image,
                    error) ||
        !field_text(arena, value_get(container, "options"), "options", &options, error))
        return false;
    if (text_starts_with(image, "docker://"))
        image += strlen("docker://");
    if (!*image)
        return true;

    struct value *map = is_map ? value_copy(arena, container) : value_map(arena);
    value_put_text(arena, map, "image", image);
    if (value_get(map, "options"))
        value_put_text(arena, map, "options", options);
    placement->container = map;
    return true;
}

bool placement_read(struct arena *arena, const struct value *runs_on, const struct value *container,
                    struct placement *placement, struct error *error)
{
    *placement = (struct placement){0};
    return (!runs_on || read_runs_on(arena, runs_on, placement, error)) &&
           (!container || read_container(arena, container, placement, error));
}

const char *placement_other_system(const struct placement *placement)
{
    static const char *const systems[] = {"Windows", "macOS"};
    array_each (label, &placement->labels)
        for (size_t i = 0; i < COUNT_OF(systems); i++)
            if (strcasestr(*label, systems[i]))
                return systems[i];
    return NULL;
}
