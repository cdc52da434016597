#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

void *library_open(const char *const *names, struct error *error)
{
    for (const char *const *name = names; *name; name++) {
        void *library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        if (name == names)
            error_set(error, STATUS_MACHINE, "%s", dlerror());
    }
    return NULL;
}

bool library_bind(void *library, const struct symbol *symbols, size_t count, void *functions,
                  struct error *error)
{
    for (const struct symbol *symbol = symbols; symbol < symbols + count; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address && symbol->older_name)
            address = dlsym(library, symbol->older_name);
        if (!address && !symbol->optional)
            return error_set(error, STATUS_MACHINE, "%s", dlerror());
        memcpy((char *)functions + symbol->offset, &address, sizeof address);
    }
    return true;
}

const char *library_path(const void *address)
{
    Dl_info information;
    return dladdr(address, &information) && information.dli_fname ? information.dli_fname : "?";
}
