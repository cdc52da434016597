#include "orchestrator/agent/account.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/text.h"

enum { VARIABLES_SIZE_LIMIT = 64 << 10 };

bool account_named(struct arena *arena, const char *name, struct account *account,
                   struct error *error)
{
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        return error_set(error, STATUS_USAGE, "--user: this machine has no user '%s'", name);
    *account = (struct account){arena_string(arena, name), entry->pw_uid, entry->pw_gid};
    return true;
}

struct account account_numbered(struct arena *arena, uid_t user, gid_t group)
{
    const struct passwd *entry = getpwuid(user);
    if (!entry)
        return (struct account){arena_format(arena, "%u", user), user, group};
    return (struct account){arena_string(arena, entry->pw_name), user, entry->pw_gid};
}

struct account account_owning(struct arena *arena, const char *path)
{
    struct stat status = {.st_uid = geteuid(), .st_gid = getegid()};
    stat(path, &status);
    return account_numbered(arena, status.st_uid, status.st_gid);
}

bool account_become(const struct account *account, struct error *error)
{
    return account->user == geteuid() ||
           (initgroups(account->name, account->group) == 0 && setgid(account->group) == 0 &&
            setuid(account->user) == 0) ||
           error_system(error, "cannot become the user %s", account->name);
}

static bool is_named_like(const char *entry, const char *const *patterns)
{
    SCOPED_ARENA(scratch);
    const char *name = arena_copy(&scratch, entry, strcspn(entry, "="));
    while (*patterns && !glob_match(*patterns, name))
        patterns++;
    return *patterns != NULL;
}

bool account_is_visibility_variable(const char *entry)
{
    static const char *const names[] = {"*_VISIBLE_DEVICES", "*_VISIBLE_CHIPS", "ZE_AFFINITY_MASK",
                                        NULL};
    return is_named_like(entry, names);
}

/* A list of what may pass, as no list of what may not could name every place for a secret. */
struct environment account_plain_environment(struct arena *arena)
{
    static const char *const names[] = {"PATH",       "LD_LIBRARY_PATH", "LANG",        "LC_*",
                                        "TZ",         "SSL_CERT_*",      "http*_proxy", "no_proxy",
                                        "HTTP_PROXY", "HTTPS_PROXY",     "NO_PROXY",    NULL};
    struct environment own = environment_inherited(arena);
    struct environment plain = {0};
    environment_set(arena, &plain, "PATH", "/usr/local/bin:/usr/bin:/bin");
    array_each (entry, &own.entries) {
        size_t length = strcspn(*entry, "=");
        if ((*entry)[length] &&
            (is_named_like(*entry, names) || account_is_visibility_variable(*entry)))
            environment_set(arena, &plain, arena_copy(arena, *entry, length), *entry + length + 1);
    }
    return plain;
}

bool account_read_lines(struct arena *arena, const char *path, struct strings *lines,
                        struct error *error)
{
    SCOPED_BUFFER(file);
    if (file_exists(path) && !file_read(path, VARIABLES_SIZE_LIMIT, &file, error))
        return false;
    const char *text = buffer_text(&file);
    if (strlen(text) != file.length)
        return error_at(error, (struct position){path}, "not UTF-8 text; save it as that");
    if (text_starts_with(text, "\xEF\xBB\xBF"))
        text += 3; /* a byte-order mark */
    *lines = text_split(arena, text, "\r\n");
    return true;
}

bool account_add_runner_variables(struct arena *arena, struct environment *environment,
                                  const char *runner_dir, struct error *error)
{
    struct strings path = {0};
    struct strings settings = {0};
    if (!account_read_lines(arena, path_join(arena, runner_dir, ".path"), &path, error) ||
        !account_read_lines(arena, path_join(arena, runner_dir, ".env"), &settings, error))
        return false;
    if (path.count)
        environment_set(arena, environment, "PATH", path.items[0]);
    array_each (line, &settings) {
        const char *equals = strchr(*line, '=');
        if (equals && equals > *line && **line != '#')
            environment_set(arena, environment, arena_copy(arena, *line, (size_t)(equals - *line)),
                            equals[1] ? equals + 1 : NULL);
    }
    return true;
}
