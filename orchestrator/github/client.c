#include "orchestrator/github/client.h"

#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/data/json.h"
#include "base/file.h"
#include "base/os.h"
#include "base/text.h"
#include "orchestrator/github/refusal.h"

#define TIMEOUT_VARIABLE "GRIDCI_HTTP_TIMEOUT"

enum {
    DEFAULT_TIMEOUT = 30,
    DEFAULT_TRIES = 8,
    FEW_TRIES = 3,
    LONGEST_PAUSE_FACTOR = 60,
    MOST_REDIRECTS = 5,
    DEFAULT_SIZE_LIMIT = 32 << 20,
};

static bool load_token(struct github *github, struct error *error)
{
    SCOPED_ARENA(arena);
    const char *token = github->get_token ? github->get_token(github->owner, &arena, error)
                                          : github_find_token(&arena, github->loop, &github->site,
                                                              &github->token_source, error);
    if (!token)
        return false;
    token = text_trim(&arena, token);
    const char *end = token;
    while (isgraph((unsigned char)*end))
        end++;
    if (*end || end == token)
        return error_set(error, STATUS_USAGE, "the token from %s is not a single word",
                         github->token_source);
    buffer_truncate(&github->token, 0);
    buffer_add_text(&github->token, token);
    return true;
}

bool github_open(struct github *github, struct error *error)
{
    github->tries = github->tries ?: DEFAULT_TRIES;
    github->first_pause = github->first_pause > 0 ? github->first_pause : 1;
    github->token_source = github->token_source ?: "the caller";
    github->timeout = DEFAULT_TIMEOUT;
    github->clock_offset = (double)time(NULL) - clock_now();
    reply_cache_open(&github->cache);
    const char *timeout = getenv(TIMEOUT_VARIABLE);
    if (timeout && *timeout && !duration_parse(timeout, &github->timeout))
        return error_set(error, STATUS_USAGE, TIMEOUT_VARIABLE ": '%s' is not a time such as 30s",
                         timeout);
    return load_token(github, error) && http_open(&github->http, github->loop, error);
}

void github_close(struct github *github)
{
    http_close(&github->http);
    reply_cache_close(&github->cache);
    buffer_release(&github->token);
}

double github_now(const struct github *github)
{
    return clock_now() + github->clock_offset;
}

static bool is_under_api(const struct github *github, const char *url)
{
    return text_starts_with(url, github->site.api) && url[strlen(github->site.api)] == '/';
}

static bool is_cacheable(const struct github_call *call)
{
    return text_equal(call->method, "GET") && !call->save_as && !call->anonymous;
}

static void release_exchange(struct github_call *call)
{
    if (call->exchange.url)
        descriptor_close(&call->exchange.file);
    http_release(&call->exchange);
}

void github_abandon(struct github_call *call)
{
    release_exchange(call);
    loop_cancel_timer(&call->pause);
    call->running = false;
}

static void finish(struct github_call *call)
{
    github_abandon(call);
    if (call->on_done)
        call->on_done(call);
}

static void send_after(struct github_call *call, double seconds)
{
    release_exchange(call);
    loop_set_timer(call->github->loop, &call->pause, seconds);
}

/* From the start, as a link that a redirect gave may have expired. */
static void begin_try(struct github_call *call, double pause)
{
    const char *root = *call->path == '/' ? call->github->site.api : "";
    call->url = arena_format(call->arena, "%s%s", root, call->path);
    call->anonymous = !is_under_api(call->github, call->url);
    call->redirects = 0;
    call->tries++;
    send_after(call, pause);
}

/* The URL in `Link: <URL>; rel="next", ...`, if it is the API's. */
static const char *next_page_of(const struct github_call *call)
{
    const char *links = http_header(call->arena, &call->exchange, "link") ?: "";
    const char *end = strstr(links, ">; rel=\"next\"");
    const char *start = end;
    while (start && start > links && start[-1] != '<')
        start--;
    const char *url = end ? arena_copy(call->arena, start, (size_t)(end - start)) : "";
    return is_under_api(call->github, url) ? url : NULL;
}

/* False if the body is no JSON, or is no longer in the cache. */
static bool take_reply(struct github_call *call)
{
    struct reply_cache *cache = &call->github->cache;
    const struct http_exchange *exchange = &call->exchange;
    struct cached_reply reply = {.body = buffer_text(&exchange->body),
                                 .length = call->save_as ? 0 : exchange->body.length,
                                 .next_page = next_page_of(call)};
    if (exchange->status == 304) {
        const struct cached_reply *cached = reply_cache_find(cache, call->url);
        if (!cached)
            return error_set(&call->error, STATUS_MACHINE,
                             "%s: the server answered 304 to a request with no ETag", call->path);
        reply = *cached;
    }
    call->next_page = reply.next_page ? arena_string(call->arena, reply.next_page) : NULL;
    call->reply = !reply.length ? &value_null
                                : json_parse(call->arena, reply.body, reply.length,
                                             (struct position){"the reply"}, &call->error);
    if (!call->reply) {
        error_set(&call->error, STATUS_MACHINE, "%s answered with something that is not JSON",
                  call->github->site.api);
        call->error.cause = text_equal(call->method, "POST") ? GITHUB_UNANSWERED : 0;
        return false;
    }
    const char *etag = http_header(call->arena, exchange, "etag");
    if (etag && exchange->status == 200 && is_cacheable(call))
        reply_cache_store(cache, call->url, etag, call->next_page, &exchange->body);
    return true;
}

/* A repository that was renamed has moved within the API. Any other redirect loses the token. */
static bool follow_redirect(struct github_call *call)
{
    int status = call->exchange.status;
    const char *location = http_location(&call->exchange);
    if (!location || ++call->redirects > MOST_REDIRECTS || http_is_downgrade(call->url, location))
        return false;
    call->anonymous |= status == 302 || status == 303 || !is_under_api(call->github, location);
    if (call->anonymous && !text_equal(call->method, "GET"))
        return false;
    call->url = arena_string(call->arena, location);
    send_after(call, 0);
    return true;
}

static bool is_worth_another_try(const struct github_call *call)
{
    const struct github *github = call->github;
    enum http_failure failure = call->exchange.failure;
    int status = call->exchange.status;
    /* A host that has never answered is most likely misspelled, and storage loses a file for good.
     */
    bool unlikely = (!github->reached && failure == HTTP_NOT_SENT) ||
                    (call->anonymous && (status == 401 || status == 404 || status == 410));
    return call->error.status == STATUS_MACHINE && call->error.cause != GITHUB_UNANSWERED &&
           failure != HTTP_TOO_LARGE && failure != HTTP_CANNOT_SAVE &&
           call->tries < github->tries && !(unlikely && call->tries >= FEW_TRIES);
}

/* Partly random, so that clients which failed together do not come back together. */
static double back_off(const struct github_call *call)
{
    double factor = fmin(ldexp(1, call->tries - 1), LONGEST_PAUSE_FACTOR);
    return call->github->first_pause * factor * (1 - (double)(os_random() % 256) / 1024);
}

static void handle_failure(struct github_call *call)
{
    struct github *github = call->github;
    if (call->error.cause == 401 && github->get_token && !call->anonymous && !call->token_renewed) {
        call->token_renewed = true;
        if (load_token(github, &call->error))
            begin_try(call, 0);
        else
            finish(call);
        return;
    }
    double limit = refusal_rate_limit(call);
    if (limit >= 0)
        github->quiet_until = fmax(github->quiet_until, clock_now() + limit);
    if (!is_worth_another_try(call)) {
        finish(call);
        return;
    }
    double pause = fmax(limit, back_off(call));
    if (github->on_pause)
        github->on_pause(github->owner, call->error.message, pause);
    begin_try(call, pause);
}

static void exchange_done(void *owner)
{
    struct github_call *call = owner;
    struct github *github = call->github;
    int status = call->exchange.status;
    if (status && !call->anonymous) {
        double date = http_parse_date(http_header(call->arena, &call->exchange, "date"));
        github->clock_offset = date > 0 ? date - clock_now() : github->clock_offset;
        github->counted += status != 304;
        github->reached = true;
    }
    if (status / 100 == 2 || status == 304) {
        if (take_reply(call))
            finish(call);
        else
            handle_failure(call);
    } else if (!follow_redirect(call)) {
        refusal_explain(call);
        handle_failure(call);
    }
}

static struct strings headers_of(struct arena *arena, const struct github_call *call)
{
    struct github *github = call->github;
    struct strings headers = {0};
    if (call->anonymous)
        return headers;
    array_push(arena, &headers, "Accept: application/vnd.github+json");
    array_push(arena, &headers, "X-GitHub-Api-Version: 2022-11-28");
    array_push(arena, &headers, "Content-Type: application/json");
    array_push(arena, &headers,
               arena_format(arena, "Authorization: Bearer %s", buffer_text(&github->token)));
    const struct cached_reply *cached =
        is_cacheable(call) ? reply_cache_find(&github->cache, call->url) : NULL;
    if (cached)
        array_push(arena, &headers, arena_format(arena, "If-None-Match: %s", cached->etag));
    return headers;
}

static void send_now(void *owner)
{
    struct github_call *call = owner;
    struct github *github = call->github;
    if (!call->anonymous && github->quiet_until > clock_now()) {
        send_after(call, github->quiet_until - clock_now());
        return;
    }
    int file =
        call->save_as ? open(call->save_as, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : -1;
    if (call->save_as && file < 0) {
        error_system(&call->error, "cannot write %s", call->save_as);
        finish(call);
        return;
    }
    SCOPED_ARENA(scratch);
    const char *empty_body = text_equal(call->method, "POST") ? "" : NULL;
    call->exchange = (struct http_exchange){
        .method = call->method,
        .url = call->url,
        .headers = headers_of(&scratch, call),
        .request = call->body ? json_text(&scratch, call->body) : empty_body,
        .timeout = github->timeout,
        .limit = call->size_limit ?: DEFAULT_SIZE_LIMIT,
        .file = file,
        .on_done = exchange_done,
        .owner = call,
    };
    http_start(&github->http, &call->exchange);
}

void github_start(struct github *github, struct github_call *call)
{
    call->github = github;
    call->method = call->method ?: "GET";
    call->running = true;
    call->reply = NULL;
    call->tries = 0;
    call->token_renewed = false;
    call->pause = (struct timer){send_now, call};
    begin_try(call, 0);
}

bool github_interrupted(struct error *error)
{
    error_set(error, STATUS_MACHINE, "interrupted");
    error->cause = GITHUB_INTERRUPTED;
    return false;
}

const struct value *github_send(struct github *github, struct github_call *call,
                                struct error *error)
{
    int stop_requests = github->loop->stop_requests;
    github_start(github, call);
    while (call->running && github->loop->stop_requests == stop_requests)
        loop_step(github->loop);
    if (github->loop->stop_requests != stop_requests) {
        github_abandon(call);
        github_interrupted(error);
        return NULL;
    }
    if (!call->reply)
        *error = call->error;
    return call->reply;
}

const struct value *github_get(struct github *github, struct arena *arena, const char *path,
                               struct error *error)
{
    return github_send(github, &(struct github_call){.path = path, .arena = arena}, error);
}

const char *github_path(const struct github *github, struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *rest = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return arena_format(arena, "/repos/%s%s", github->site.repository, rest);
}
