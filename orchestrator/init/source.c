#include "orchestrator/init/source.h"

#include "base/text.h"
#include "orchestrator/git/git.h"

enum { COMMIT_LENGTH = 40 };

/* Runners have no key for SSH, and a URL that was cloned from may hold a token. */
static const char *public_origin(struct arena *arena, const char *origin)
{
    const char *ref = origin ? strrchr(origin, '@') : NULL;
    if (!ref || !ref[1])
        return NULL;
    struct remote remote =
        remote_from_url(arena, arena_copy(arena, origin, (size_t)(ref - origin)));
    return remote.host ? arena_format(arena, "https://%s/%s%s", remote.host, remote.repository, ref)
                       : NULL;
}

static bool check(const char *source, struct error *error)
{
    if (!source)
        return error_set(error, STATUS_USAGE,
                         "the workflows build gridci, and this copy does not know where it came "
                         "from; give --source URL@REF, its git repository and a tag or commit");
    if (text_ends_with(source, "@REF") || strstr(source, "/OWNER/"))
        return error_set(error, STATUS_USAGE,
                         "--source: put in the repository that you got gridci from, and a tag or "
                         "commit for REF");
    const char *ref = strrchr(source, '@');
    /* An @ before the path ends a user's name or a token, as in https://TOKEN@host/repository. */
    const char *scheme_end = strstr(source, "://");
    const char *path = scheme_end ? strchr(scheme_end + strlen("://"), '/') : source;
    if (!ref || !path || ref <= path || !ref[1] || strchr(ref, ':'))
        return error_set(error, STATUS_USAGE,
                         "--source must be URL@REF, with a branch, tag or commit after the @");
    return !text_starts_with(source, "http") || strchr(source, '@') == ref ||
           error_set(error, STATUS_USAGE,
                     "--source has a user or a token in it, which would be committed");
}

/* New workflows need a new gridci, so a pinned commit is replaced. A branch or a tag is kept. */
static const char *updated_source(struct arena *arena, const char *earlier, const char *origin,
                                  struct error *error)
{
    const char *ref = strrchr(earlier, '@') + 1;
    const char *own = public_origin(arena, origin);
    if (strlen(ref) != COMMIT_LENGTH || ref[strspn(ref, "0123456789abcdef")] ||
        text_ends_with(origin ?: "", ref))
        return earlier;
    if (own && strncmp(own, earlier, (size_t)(ref - earlier)) == 0)
        return own;
    error_set(
        error, STATUS_USAGE,
        "the workflows build gridci from %s, which is not this version; give --source URL@REF",
        earlier);
    return NULL;
}

const char *source_choose(struct arena *arena, const char *given, const char *earlier,
                          const char *origin, struct error *error)
{
    if (!given && earlier)
        return updated_source(arena, earlier, origin, error);
    const char *source = given ?: public_origin(arena, origin);
    return check(source, error) ? source : NULL;
}
