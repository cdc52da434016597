#include "orchestrator/agent/state/variables.h"

#include "base/glob.h"

static bool is_named_like(const char *entry, const char *const *patterns)
{
    SCOPED_ARENA(scratch);
    const char *name = arena_copy(&scratch, entry, strcspn(entry, "="));
    while (*patterns && !glob_match(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

bool variables_hides_devices(const char *entry)
{
    static const char *const names[] = {"*_VISIBLE_DEVICES", "*_VISIBLE_CHIPS", "ZE_AFFINITY_MASK",
                                        NULL};
    return is_named_like(entry, names);
}

/* An allowlist, because no denylist could name every variable that holds a secret. */
struct environment variables_allowed(struct arena *arena)
{
    static const char *const names[] = {"PATH",       "LD_LIBRARY_PATH", "LANG",        "LC_*",
                                        "TZ",         "SSL_CERT_*",      "http*_proxy", "no_proxy",
                                        "HTTP_PROXY", "HTTPS_PROXY",     "NO_PROXY",    NULL};
    struct environment own = environment_inherited(arena);
    struct environment allowed = {0};
    environment_set(arena, &allowed, "PATH", "/usr/local/bin:/usr/bin:/bin");
    array_each (entry, &own.entries) {
        size_t length = strcspn(*entry, "=");
        if ((*entry)[length] && (is_named_like(*entry, names) || variables_hides_devices(*entry)))
            environment_set(arena, &allowed, arena_copy(arena, *entry, length),
                            *entry + length + 1);
    }
    return allowed;
}
