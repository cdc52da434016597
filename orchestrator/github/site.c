#include "orchestrator/github/site.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/process/child.h"
#include "base/text.h"
#include "orchestrator/git/git.h"

#define PUBLIC_HOST "github.com"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

enum { GH_SECONDS = 20 };

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static bool is_name(const char *text)
{
    return !text[strspn(text, NAME_CHARACTERS)] && text[strspn(text, ".")];
}

static const char *lower_case(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_copy(arena, text, length);
    for (char *letter = copy; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return copy;
}

static bool take_repository(struct arena *arena, const char *host, const char *repository,
                            struct github_site *site)
{
    struct strings parts = text_split(arena, repository ?: "", "/");
    if (parts.count != 2 || !is_name(parts.items[0]) || !is_name(parts.items[1]))
        return false;
    site->repository = text_join(arena, &parts, "/");
    site->host = host ? lower_case(arena, host, strlen(host)) : NULL;
    if (site->host && text_equal(site->host, "ssh." PUBLIC_HOST))
        site->host = PUBLIC_HOST;
    return true;
}

/* Reads "OWNER/NAME", "HOST/OWNER/NAME" or any of git's forms of URL. */
static bool read_repository(struct arena *arena, const char *text, struct github_site *site)
{
    if (take_repository(arena, NULL, text, site))
        return true;
    if (!strstr(text, "://") && !strchr(text, '@'))
        text = arena_format(arena, "https://%s", text);
    struct remote remote = remote_from_url(arena, text);
    return remote.host && *remote.host &&
           take_repository(arena, remote.host, remote.repository, site);
}

static bool read_remote(struct arena *arena, const char *folder, struct github_site *site)
{
    SCOPED_CHECKOUT(checkout);
    struct remote remote;
    struct error error = {0};
    bool opened = folder && checkout_open(arena, folder, &checkout, &error);
    if (error.cause == CHECKOUT_UNREADABLE)
        site->unreadable = arena_string(arena, error.message);
    return opened && checkout_remote(&checkout, &remote) &&
           take_repository(arena, remote.host, remote.repository, site);
}

/* Whether GitHub itself runs the host, which then has its API under "api.". */
static bool is_hosted(const char *host)
{
    return text_equal(host, PUBLIC_HOST) || text_ends_with(host, ".ghe.com");
}

static bool read_api_url(struct arena *arena, const char *url, struct github_site *site,
                         struct error *error)
{
    if (!text_starts_with(url, "https://") && !text_starts_with(url, "http://"))
        return error_set(error, STATUS_USAGE,
                         "GITHUB_API_URL: '%.200s' is not a URL such as https://HOST/api/v3", url);
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    site->api = arena_copy(arena, url, length);
    const char *authority = strstr(url, "://") + strlen("://");
    site->host = lower_case(arena, authority, strcspn(authority, "/"));
    if (text_starts_with(site->host, "api.") && is_hosted(site->host + strlen("api.")))
        site->host += strlen("api.");
    site->named = true;
    return true;
}

bool github_find_site(struct arena *arena, const char *option, const char *folder,
                      struct github_site *site, struct error *error)
{
    *site = (struct github_site){0};
    const char *given = option ? option : variable("GH_REPO");
    if (given && !read_repository(arena, given, site))
        return error_set(error, STATUS_USAGE, "%s: '%.200s' is not OWNER/NAME or HOST/OWNER/NAME",
                         option ? "--repo" : "GH_REPO", given);
    bool from_remote = !given && read_remote(arena, folder, site);
    if (!site->repository && variable("GITHUB_REPOSITORY"))
        read_repository(arena, variable("GITHUB_REPOSITORY"), site);
    if (variable("GITHUB_API_URL"))
        return read_api_url(arena, variable("GITHUB_API_URL"), site, error);

    const char *fallback = variable("GH_HOST") ?: PUBLIC_HOST;
    fallback = lower_case(arena, fallback, strlen(fallback));
    site->host = site->host ?: fallback;
    site->named = !from_remote || text_equal(site->host, fallback);
    site->api = arena_format(arena, is_hosted(site->host) ? "https://api.%s" : "https://%s/api/v3",
                             site->host);
    return true;
}

bool github_is_gitea(const struct github_site *site)
{
    return text_ends_with(site->api, "/api/v1");
}

bool github_require_repository(const struct github_site *site, struct error *error)
{
    return site->repository ||
           error_set(error, STATUS_USAGE, "%s; give --repo OWNER/NAME",
                     site->unreadable ?: "no git remote here names a repository on GitHub");
}

/* The token that `gh auth login` stored for the host, or NULL. */
static const char *ask_gh(struct arena *arena, struct loop *loop, const char *host)
{
    /* gh would answer with one of these, even for a host that must not get it. */
    static const char *const hidden[] = {"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN",
                                         "GITHUB_ENTERPRISE_TOKEN"};
    struct environment environment = environment_inherited(arena);
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        environment_set(arena, &environment, hidden[i], NULL);
    const char *const arguments[] = {"gh", "auth", "token", "--hostname", host, NULL};
    struct child child = {0};
    struct error ignored;
    if (!child_start(loop, &child, &(struct command){arguments, &environment}, &ignored))
        return NULL;
    child_set_deadline(&child, GH_SECONDS);
    child_wait(&child);
    const char *token = child_succeeded(&child) ? capture_last_line(&child.output, arena) : "";
    child_release(&child);
    return *token ? token : NULL;
}

const char *github_find_token(struct arena *arena, struct loop *loop,
                              const struct github_site *site, const char **source,
                              struct error *error)
{
    /* A host that only a git remote names gets no token that was not stored for it. */
    bool enterprise = !is_hosted(site->host) && site->named;
    bool general = is_hosted(site->host) || variable("GITHUB_API_URL");
    const char *names[] = {
        enterprise ? "GH_ENTERPRISE_TOKEN" : NULL,
        enterprise ? "GITHUB_ENTERPRISE_TOKEN" : NULL,
        general ? "GH_TOKEN" : NULL,
        general ? "GITHUB_TOKEN" : NULL,
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if ((*source = names[i]) && variable(names[i]))
            return variable(names[i]);

    *source = "gh's login";
    const char *token = ask_gh(arena, loop, site->host);
    if (!token)
        error_set(error, STATUS_USAGE, "no token for %s: set %s, or run 'gh auth login -h %s'%s",
                  site->host, general ? "GH_TOKEN" : "GH_HOST and GH_ENTERPRISE_TOKEN", site->host,
                  general || site->named ? ""
                                         : ". If that is an SSH alias, give --repo OWNER/NAME; for "
                                           "Gitea, set GITHUB_API_URL");
    return token;
}
