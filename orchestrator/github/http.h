/* HTTP exchanges on the poll loop, through libcurl. Redirects and retries are the caller's. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/process/loop.h"

/* Connections that are kept open between exchanges. It must not move while it is open. */
struct http {
    struct loop *loop;
    void *multi;
    struct timer timer;
};

enum http_failure {
    HTTP_ANSWERED,
    HTTP_NOT_SENT,  /* no connection was made, so the server cannot have acted */
    HTTP_NO_ANSWER, /* it may have acted */
    HTTP_TOO_LARGE,
    HTTP_CANNOT_SAVE,
};

struct http_exchange {
    /* Set by the owner before http_start, which copies the texts. */
    const char *method;
    const char *url;
    struct strings headers; /* "Name: value" */
    const char *request;    /* the body, or NULL */
    double timeout;         /* for all of it; with a `file`, for each silence */
    size_t limit;           /* on the size of the reply's body */
    int file;               /* takes the body of a 200 reply in place of `body`; or -1 */
    void (*on_done)(void *owner);
    void *owner;

    /* For the owner to read, from on_done until http_release. */
    enum http_failure failure;
    char reason[256]; /* for a failure */
    int status;
    struct buffer body;

    struct http *http;
    void *easy;
    void *header_list;
    struct buffer reply_headers;
    size_t received;
};

bool http_open(struct http *http, struct loop *loop, struct error *error);

/* Every exchange must have been released. */
void http_close(struct http *http);

/* on_done is called from the loop, never from here. It may release the exchange. */
void http_start(struct http *http, struct http_exchange *exchange);

/* A header of the reply, or NULL. */
const char *http_header(struct arena *arena, const struct http_exchange *exchange,
                        const char *name);

/* Where a redirect leads, as a whole URL; NULL unless that is HTTP or HTTPS. */
const char *http_location(const struct http_exchange *exchange);

/* Whether a redirect would put on the network in the clear what began under TLS. */
bool http_is_downgrade(const char *from, const char *to);

/* Ends the exchange if it is still going, and zeroes it. */
void http_release(struct http_exchange *exchange);

/* A date as headers spell it, in seconds since 1970; 0 for NULL or anything else. */
double http_parse_date(const char *text);

/* `text` as one segment of a path, or one value of a query. */
const char *http_escape(struct arena *arena, const char *text);
