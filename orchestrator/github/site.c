#include "orchestrator/github/site.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/child.h"
#include "base/document.h"
#include "base/file.h"
#include "base/text.h"

#define PUBLIC_HOST "github.com"
#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"

enum { KEYRING_SECONDS = 20 };

static const char *variable(const char *name)
{
    const char *text = getenv(name);
    return text && *text ? text : NULL;
}

static bool is_name(const char *text)
{
    return !text[strspn(text, NAME_CHARACTERS)] && text[strspn(text, ".")];
}

/* The host of "USER@HOST:PORT", in lower case. The port of an SSH server is not the API's. */
static const char *host_of(struct arena *arena, const char *authority, bool keep_port)
{
    const char *user_end = strrchr(authority, '@');
    const char *start = user_end ? user_end + 1 : authority;
    char *host = arena_copy(arena, start, strcspn(start, keep_port ? "" : ":"));
    for (char *letter = host; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return text_equal(host, "ssh." PUBLIC_HOST) ? PUBLIC_HOST : host;
}

/* Reads "OWNER/NAME", "HOST/OWNER/NAME", "SCHEME://HOST/OWNER/NAME.git" or "USER@HOST:OWNER/NAME".
 */
static bool read_repository(struct arena *arena, const char *text, struct github_site *site)
{
    const char *scheme_end = strstr(text, "://");
    char *rest = arena_string(arena, scheme_end ? scheme_end + strlen("://") : text);
    char *separator = rest + strcspn(rest, ":/");
    bool like_scp = !scheme_end && *separator == ':' && !isdigit((unsigned char)separator[1]);
    if (like_scp)
        *separator = '/';
    if (text_ends_with(rest, ".git"))
        rest[strlen(rest) - strlen(".git")] = '\0';

    struct strings parts = text_split(arena, rest, "/");
    bool has_host = parts.count == 3;
    if (*rest == '/' || (!has_host && (parts.count != 2 || scheme_end || like_scp)))
        return false;
    const char *owner = parts.items[has_host];
    const char *name = parts.items[has_host + 1];
    if (!is_name(owner) || !is_name(name))
        return false;
    site->repository = arena_format(arena, "%s/%s", owner, name);
    if (has_host)
        site->host = host_of(arena, parts.items[0], !scheme_end || text_starts_with(text, "http"));
    return true;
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
                         "GITHUB_API_URL: '%.200s' is no URL such as https://HOST/api/v3", url);
    size_t length = strlen(url);
    while (url[length - 1] == '/')
        length--;
    site->api = arena_copy(arena, url, length);
    const char *authority = strstr(url, "://") + strlen("://");
    site->host = host_of(arena, arena_copy(arena, authority, strcspn(authority, "/")), true);
    if (text_starts_with(site->host, "api.") && is_hosted(site->host + strlen("api.")))
        site->host += strlen("api.");
    site->named = true;
    return true;
}

bool github_find_site(struct arena *arena, const char *option, const char *remote,
                      struct github_site *site, struct error *error)
{
    *site = (struct github_site){0};
    const char *given = option ? option : variable("GH_REPO");
    if (given && !read_repository(arena, given, site))
        return error_set(error, STATUS_USAGE, "%s: '%.200s' is not OWNER/NAME or HOST/OWNER/NAME",
                         option ? "--repo" : "GH_REPO", given);
    /* A remote with no host is a folder. */
    if (!given && remote && (!strchr(remote, ':') || !read_repository(arena, remote, site)))
        remote = NULL;
    if (!site->repository && variable("GITHUB_REPOSITORY"))
        read_repository(arena, variable("GITHUB_REPOSITORY"), site);
    if (variable("GITHUB_API_URL"))
        return read_api_url(arena, variable("GITHUB_API_URL"), site, error);

    const char *fallback = host_of(arena, variable("GH_HOST") ?: PUBLIC_HOST, true);
    site->host = site->host ?: fallback;
    site->named = given || !remote || text_equal(site->host, fallback);
    site->api = arena_format(arena, is_hosted(site->host) ? "https://api.%s" : "https://%s/api/v3",
                             site->host);
    return true;
}

bool github_require_repository(const struct github_site *site, struct error *error)
{
    return site->repository ||
           error_set(error, STATUS_USAGE,
                     "no git remote here names a repository on GitHub; give --repo OWNER/NAME");
}

static const char *hosts_file(struct arena *arena)
{
    if (variable("GH_CONFIG_DIR"))
        return arena_format(arena, "%s/hosts.yml", variable("GH_CONFIG_DIR"));
    if (variable("XDG_CONFIG_HOME"))
        return arena_format(arena, "%s/gh/hosts.yml", variable("XDG_CONFIG_HOME"));
    return arena_format(arena, "%s/.config/gh/hosts.yml", variable("HOME") ?: "");
}

/* gh keeps a token in the system's keyring when there is one, and only gh can get it out. */
static const char *ask_gh(struct arena *arena, struct loop *loop, const char *host)
{
    struct environment environment = environment_inherited(arena);
    const char *const arguments[] = {"gh", "auth", "token", "--hostname", host, NULL};
    struct child child = {0};
    struct error ignored;
    if (!child_start(loop, &child, &(struct command){arguments, &environment}, &ignored))
        return NULL;
    child_set_deadline(&child, KEYRING_SECONDS);
    child_wait(&child);
    const char *token = child_succeeded(&child) ? capture_last_line(&child.output, arena) : "";
    child_release(&child);
    return *token ? token : NULL;
}

static const char *token_of_login(struct arena *arena, struct loop *loop, const char *host)
{
    /* What is wrong with the file goes unsaid, as the message could quote a token. */
    struct error ignored;
    const struct value *login = value_get(document_load(arena, hosts_file(arena), &ignored), host);
    if (!login)
        return NULL;
    return value_get_text(login, "oauth_token", NULL) ?: ask_gh(arena, loop, host);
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
    const char *token = token_of_login(arena, loop, site->host);
    if (!token)
        error_set(error, STATUS_USAGE, "no token for %s: set %s, or run 'gh auth login -h %s'",
                  site->host, general ? "GH_TOKEN" : "GH_HOST and GH_ENTERPRISE_TOKEN", site->host);
    return token;
}
