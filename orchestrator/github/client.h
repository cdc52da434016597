/*
 * GitHub's REST API, with its rules kept in one place: a deadline on every request, ETags, both
 * kinds of rate limit, back-off, and a token that goes to the API alone. All waiting happens on the
 * poll loop, so a caller's children and timers are served meanwhile.
 */
#pragma once

#include "base/data/value.h"
#include "orchestrator/github/cache.h"
#include "orchestrator/github/http.h"
#include "orchestrator/github/site.h"

/* The `cause` of a call's error is the HTTP status, or one of these, or 0. */
enum {
    GITHUB_UNANSWERED = 1,  /* a POST got no answer or a 5xx: it may have taken effect */
    GITHUB_INTERRUPTED = 2, /* the loop got a stop request; the same goes for a POST */
    GITHUB_UNREACHABLE = 3,
    GITHUB_RATE_LIMITED = 4,
    GITHUB_TOO_LARGE = 5,
};

/* It must not move while it is open. */
struct github {
    /* Set by the owner before github_open. All but the first two are optional. */
    struct github_site site;
    struct loop *loop;
    void *owner;
    /*
     * Supplies the token in place of gh's variables and login. It is called by github_open, and
     * once more by each call that gets a 401; that may be from within the loop.
     */
    const char *(*get_token)(void *owner, struct arena *arena, struct error *error);
    const char *token_source; /* what messages call it, such as "--token-file" */
    /* Told of each pause before another try. */
    void (*on_pause)(void *owner, const char *reason, double seconds);
    int tries;          /* of one call, at most; default 8 */
    double first_pause; /* it doubles with each try, to 60 times as much; default 1 s */

    size_t counted; /* for the owner to read: the requests that counted against the rate limit */

    struct http http;
    struct reply_cache cache;
    struct buffer token;
    double timeout;
    double quiet_until; /* by clock_now: a rate limit holds back every call */
    double clock_offset;
    bool reached;
};

struct github_call {
    /* Set by the owner; texts must last until the call ends. */
    const char *method; /* default GET */
    const char *path;   /* from the API's root, such as "/repos/o/r"; or a URL under that root */
    const struct value *body;
    bool repeatable;       /* a POST that may be sent again when its answer is lost */
    const char *save_as;   /* a file for the reply's body, which then is not parsed */
    size_t size_limit;     /* default 32 MiB */
    const char *needs;     /* the right that it takes, for messages: "actions: write" */
    const char *not_found; /* what a 404 most likely means */
    const char *invalid;   /* and a 422 */
    struct arena *arena;   /* for the reply */
    void (*on_done)(struct github_call *call); /* may free the call */
    void *owner;

    /* For the owner to read once it has ended. */
    bool running;
    const struct value *reply; /* NULL if it failed; a null value if there was no body to parse */
    const char *next_page;     /* or NULL */
    struct error error;

    struct github *github;
    struct http_exchange exchange;
    struct timer pause;
    const char *url;
    int tries, redirects;
    bool anonymous, token_renewed;
};

/* Finds the token, and sends nothing. Closing is harmless after a failure. */
bool github_open(struct github *github, struct error *error);
void github_close(struct github *github);

/* Starts a call and returns. on_done is called from the loop, never from here. */
void github_start(struct github *github, struct github_call *call);

/* Ends a call that is running, without on_done. */
void github_abandon(struct github_call *call);

/* Makes a call and runs the loop until it ends, or until a further stop request comes. */
const struct value *github_send(struct github *github, struct github_call *call,
                                struct error *error);

/* Fills in the error of a wait that a stop request ended, and returns false. */
bool github_interrupted(struct error *error);

/* github_send for a plain GET. */
const struct value *github_get(struct github *github, struct arena *arena, const char *path,
                               struct error *error);

/* "/repos/OWNER/NAME" and the rest. Pass what users wrote through http_escape. */
const char *github_path(const struct github *github, struct arena *arena, const char *format, ...)
    PRINTF_LIKE(3);

/* The time by the server's clock, in seconds since 1970. */
double github_now(const struct github *github);
