#include "orchestrator/github/refusal.h"

#include <math.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"

enum { SECONDARY_LIMIT_SECONDS = 60, LONGEST_LIMIT_SECONDS = 3700, MESSAGE_LIMIT = 500 };

/* The server's own words. A proxy that echoes the request must not get the token into a log. */
static const char *server_message(struct arena *arena, const struct github_call *call)
{
    const struct buffer *body = &call->exchange.body;
    struct error ignored;
    const struct value *reply =
        json_parse(arena, buffer_text(body), body->length, (struct position){"reply"}, &ignored);
    SCOPED_BUFFER(text);
    buffer_add_text(&text, value_get_text(reply, "message", ""));
    array_each (detail, &(value_get(reply, "errors") ?: &value_null)->items)
        if ((*detail)->text || value_get(*detail, "message"))
            buffer_join(&text, "; ", (*detail)->text ?: value_get_text(*detail, "message", ""));

    const struct buffer *token = &call->github->token;
    char *message = buffer_keep(&text, arena);
    for (char *found = message; token->length && (found = strstr(found, token->bytes));
         found += token->length)
        memset(found, '*', token->length);
    return arena_format(arena, "%.*s", MESSAGE_LIMIT, message);
}

double refusal_rate_limit(const struct github_call *call)
{
    const struct http_exchange *exchange = &call->exchange;
    if (call->anonymous || (exchange->status != 403 && exchange->status != 429))
        return -1;
    SCOPED_ARENA(arena);
    const char *after = http_header(&arena, exchange, "retry-after");
    const char *remaining = http_header(&arena, exchange, "x-ratelimit-remaining");
    const char *reset = http_header(&arena, exchange, "x-ratelimit-reset");
    double seconds;
    if (after)
        seconds = strtod(after, NULL);
    else if (remaining && reset && text_equal(remaining, "0"))
        seconds = strtod(reset, NULL) - github_now(call->github);
    else if (exchange->status == 429 || strcasestr(server_message(&arena, call), "rate limit"))
        seconds = ldexp(SECONDARY_LIMIT_SECONDS, call->tries - 1);
    else
        return -1;
    return fmin(fmax(seconds, 0), LONGEST_LIMIT_SECONDS);
}

static const char *likely_cause(struct arena *arena, const struct github_call *call)
{
    const char *source = call->github->token_source;
    const char *needs =
        http_header(arena, &call->exchange, "x-accepted-github-permissions") ?: call->needs;
    switch (call->exchange.status) {
    case 401:
        return arena_format(arena, "the token from %s is wrong or has expired", source);
    case 403:
        if (http_header(arena, &call->exchange, "x-github-sso"))
            return arena_format(arena, "the token from %s needs single sign-on approval", source);
        return arena_format(arena, "the token from %s probably lacks %s", source,
                            needs ?: "a permission");
    case 404:
        return arena_format(arena, "%s, or the token from %s cannot see the repository",
                            call->not_found ?: "a name is misspelled", source);
    case 410:
        return "it has expired or been deleted";
    case 422:
        return call->invalid ?: "the request names something that is not there, or not allowed";
    default:
        return NULL;
    }
}

static bool is_transient(int status)
{
    return status >= 500 || status == 408 || status == 429;
}

void refusal_explain(struct github_call *call)
{
    SCOPED_ARENA(arena);
    const struct http_exchange *exchange = &call->exchange;
    const struct github_site *site = &call->github->site;
    /* A signed link is as good as a token, so the message names what was asked for instead. */
    const char *server = call->anonymous ? "the storage host" : site->host;
    const char *path = call->path + (*call->path == '/' ? 0 : strlen(site->api));
    const char *request =
        arena_format(&arena, "%s %.*s", call->method, (int)strcspn(path, "?"), path);
    bool may_have_acted = exchange->failure == HTTP_NO_ANSWER || exchange->status >= 500;
    int cause = exchange->status;

    if (exchange->failure == HTTP_CANNOT_SAVE) {
        error_set(&call->error, STATUS_MACHINE, "cannot write %s: %s", call->save_as,
                  exchange->reason);
    } else if (exchange->failure) {
        error_set(&call->error, STATUS_MACHINE, "%s: %s: %s", server, request, exchange->reason);
        cause = exchange->failure == HTTP_TOO_LARGE ? GITHUB_TOO_LARGE : GITHUB_UNREACHABLE;
    } else if (refusal_rate_limit(call) >= 0) {
        error_set(&call->error, STATUS_MACHINE, "%s: the token from %s has reached a rate limit",
                  server, call->github->token_source);
        cause = GITHUB_RATE_LIMITED;
    } else {
        const char *message = server_message(&arena, call);
        const char *likely = call->anonymous ? NULL : likely_cause(&arena, call);
        bool ours = !call->anonymous && !is_transient(exchange->status);
        error_set(&call->error, ours ? STATUS_USAGE : STATUS_MACHINE, "%s answered %s with %d%s%s",
                  server, request, exchange->status,
                  *message ? arena_format(&arena, " (%s)", message) : "",
                  likely ? arena_format(&arena, ": %s", likely) : "");
    }
    bool once = text_equal(call->method, "POST") && !call->repeatable;
    call->error.cause = once && may_have_acted ? GITHUB_UNANSWERED : cause;
}
