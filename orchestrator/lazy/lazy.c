#include "orchestrator/lazy/lazy.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "sonames.h" /* from the Makefile: the versions whose headers gridci was built with */

static struct library {
    const char *prefix; /* of its functions' names */
    const char *soname;
    void *handle;
} libraries[] = {{"git_", SONAME_libgit2}, {"curl_", SONAME_libcurl}, {"zip_", SONAME_libzip}};

static _Noreturn void exit_unloadable(void)
{
    fprintf(stderr, "gridci: cannot load a library that this command needs: %s\n", dlerror());
    _exit(STATUS_MACHINE);
}

static void *load(struct library *library)
{
    if (!library->handle && !(library->handle = dlopen(library->soname, RTLD_LAZY | RTLD_LOCAL)))
        exit_unloadable();
    return library->handle;
}

void *lazy_find(const char *function)
{
    void *address = NULL;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_starts_with(function, libraries[i].prefix))
            address = dlsym(load(&libraries[i]), function);
    if (!address)
        exit_unloadable();
    return address;
}

bool lazy_check_main(const char *const *arguments, struct error *error)
{
    (void)arguments, (void)error;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        load(&libraries[i]);
    return true;
}
