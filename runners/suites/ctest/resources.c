#include "runners/suites/ctest/resources.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/data/document.h"
#include "base/text.h"
#include "base/unicode.h"

#define VARIABLE "CTEST_RESOURCE_GROUP_"

struct demands demands_of(struct arena *arena, const struct entry *entry)
{
    struct demands demands = {0};
    const struct value *groups = value_get(entry->properties, "RESOURCE_GROUPS");
    for (size_t group = 0; groups && group < groups->items.count; group++) {
        array_each (requirement, value_get_items(groups->items.items[group], "requirements"))
            array_push(arena, &demands,
                       {group, value_get_text(*requirement, ".type", ""),
                        value_get_number(*requirement, "slots", 1)});
    }
    return demands;
}

static void add(struct arena *arena, struct resources *resources, struct resource resource)
{
    struct resource *copy = arena_new(arena, struct resource);
    *copy = resource;
    array_push(arena, &resources->all, copy);
}

static bool read_resource(struct arena *arena, const char *type, const struct value *written,
                          struct resources *resources, struct error *error)
{
    const struct value *id = value_get(written, "id");
    const struct value *slots = value_get(written, "slots");
    if (!id || id->type != VALUE_STRING || !*id->text || strpbrk(id->text, ",;"))
        return error_at(error, id ? id->at : written->at,
                        "a resource needs an id, which is a string such as \"0\", not %s",
                        value_describe(arena, id ?: &value_null));
    if (slots && (slots->type != VALUE_NUMBER || slots->number < 0))
        return error_at(error, slots->at, "slots must be a number that is 0 or more, not %s",
                        value_describe(arena, slots));
    add(arena, resources, (struct resource){type, id->text, slots ? slots->number : 1});
    return true;
}

bool resources_read_spec(struct arena *arena, const char *path, struct resources *resources,
                         struct error *error)
{
    const struct value *root = document_load(arena, path, error);
    if (!root)
        return false;
    const struct value *local = value_get(root, "local");
    if (value_get_number(value_get(root, "version"), "major", 0) != 1)
        return error_at(error, root->at, "expected \"version\": {\"major\": 1, \"minor\": 0}");
    if (!local || local->type != VALUE_LIST || local->items.count > 1 ||
        (local->items.count && local->items.items[0]->type != VALUE_MAP))
        return error_at(error, local ? local->at : root->at,
                        "\"local\" must be a list with one map of resource types");
    struct resources read = {.from_spec = true};
    array_each (type, &(local->items.count ? local->items.items[0] : &value_null)->members) {
        if (type->value->type != VALUE_LIST)
            return error_at(error, type->value->at, "%s must be a list of resources, not %s",
                            type->key, value_describe(arena, type->value));
        array_each (written, &type->value->items)
            if (!read_resource(arena, type->key, *written, &read, error))
                return false;
    }
    *resources = read;
    return true;
}

/* A test copies the id into CUDA_VISIBLE_DEVICES, so it must be one that the run inherited. */
static const char *device_id(struct suite_run *suite, enum device_kind kind, size_t index)
{
    struct arena *arena = suite->arena;
    const char *variable = kind == DEVICE_HIP ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    const char *inherited = environment_get(&suite->environment, variable);
    struct strings ids = text_split(arena, inherited ?: "", ", ");
    bool listed = (kind == DEVICE_CUDA || kind == DEVICE_HIP) && index < ids.count;
    return listed ? ids.items[index] : arena_format(arena, "%zu", index);
}

void resources_provide(struct suite_run *suite, const struct demands *demands,
                       struct resources *resources)
{
    array_each (demand, demands) {
        bool known = resources->from_spec;
        array_each (resource, &resources->all)
            known = known || text_equal((*resource)->type, demand->type);
        const struct health *health = known ? NULL : suite_devices(suite);
        bool real = text_equal(demand->type, "gpus") || text_equal(demand->type, "gpu");
        for (size_t i = 0; health && i < MIN(health->devices.count, MOST_DEVICES); i++)
            add(suite->arena, resources,
                (struct resource){demand->type, device_id(suite, health->kind, i),
                                  SLOTS_OF_A_DEVICE, .device = (device_set)real << i});
    }
}

bool resources_could_suffice(const struct resources *resources, const struct demands *demands)
{
    SCOPED_ARENA(scratch);
    struct resources idle = {0};
    array_each (resource, &resources->all)
        add(&scratch, &idle, (struct resource){(*resource)->type, .slots = (*resource)->slots});
    return slots_fit(&idle.all, 0, demands);
}

static int by_group_and_type(const void *left, const void *right)
{
    const struct demand *a = left;
    const struct demand *b = right;
    return a->group != b->group ? (a->group < b->group ? -1 : 1) : strcmp(a->type, b->type);
}

static void extend(struct arena *arena, struct environment *environment, const char *name,
                   const char *separator, const char *text)
{
    const char *before = separator ? environment_get(environment, name) : NULL;
    environment_set(arena, environment, name,
                    before ? arena_format(arena, "%s%s%s", before, separator, text) : text);
}

void resources_set_variables(struct arena *arena, const struct demands *demands,
                             struct environment *environment)
{
    if (demands->count)
        qsort(demands->items, demands->count, sizeof *demands->items, by_group_and_type);
    size_t groups = 0;
    array_each (demand, demands) {
        bool same_group = demand->group + 1 == groups;
        bool same_type = same_group && text_equal(demand[-1].type, demand->type);
        groups = demand->group + 1;
        SCOPED_BUFFER(name);
        buffer_format(&name, VARIABLE "%zu", demand->group);
        if (!same_type)
            extend(arena, environment, name.bytes, same_group ? "," : NULL, demand->type);
        buffer_add_byte(&name, '_');
        unicode_add_upper(&name, demand->type);
        extend(arena, environment, name.bytes, same_type ? ";" : NULL,
               arena_format(arena, "id:%s,slots:%.0f", demand->given->id, demand->slots));
    }
    environment_set(arena, environment, VARIABLE "COUNT", arena_format(arena, "%zu", groups));
}
