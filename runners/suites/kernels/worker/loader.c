#include "runners/suites/kernels/worker/loader.h"

#include "base/text.h"
#include "runners/suites/kernels/worker/session.h"

static const struct loaded *find_loaded(const struct loader *loader, const char *path, int device)
{
    for (size_t i = loader->loaded.count; i--;)
        if (loader->loaded.items[i].device == device &&
            text_equal(loader->loaded.items[i].path, path))
            return &loader->loaded.items[i];
    return NULL;
}

const struct gc_test_ *loader_find_test(struct loader *loader, const struct value *request,
                                        struct error *error)
{
    const char *path = value_get_text(request, "library", "");
    const struct loaded *known = find_loaded(loader, path, 0);
    struct loaded library = known ? *known : (struct loaded){arena_string(&loader->arena, path)};
    if (!known && !cases_load(&loader->arena, path, &library.file, error))
        return NULL;
    if (!known)
        array_push(&loader->arena, &loader->loaded, library);
    return library.file.tests.items[(size_t)value_get_number(request, "test", 0)];
}

static const struct kernel *load_kernel(struct loader *loader, const struct value *where,
                                        int device, struct error *error)
{
    const char *path = value_get_text(where, "binary", "");
    size_t count = (size_t)value_get_number(where, "count", 0);
    size_t index = (size_t)value_get_number(where, "index", 0);
    const struct loaded *known = find_loaded(loader, path, device);
    if (known)
        return &known->kernels[index];

    struct loaded module = {arena_string(&loader->arena, path), device,
                            .kernels = arena_new_array(&loader->arena, struct kernel, count)};
    if (!loader->executor->open(device, error) ||
        !loader->executor->load(path, module.kernels, count, error))
        return NULL;
    array_push(&loader->arena, &loader->loaded, module);
    return &module.kernels[index];
}

bool loader_bind_kernels(struct loader *loader, const struct gc_test_ *test,
                         const struct value *kernels, struct error *error)
{
    for (const struct gc_clause_ *clause = test->clauses; clause->kind; clause++) {
        if (!cases_is_entry(clause))
            continue;
        const struct value *where = kernels->items.items[session.kernels.count];
        struct bound_kernel bound = {clause->name};
        for (int device = 0; device < session.options.devices; device++)
            if (!(bound.on_device[device] = load_kernel(loader, where, device, error)))
                return false;
        array_push(&session.arena, &session.kernels, bound);
    }
    return true;
}
