#include "orchestrator/github/http.h"

#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "base/version.h"
#include "orchestrator/lazy/lazy.h"

enum { CONNECT_SECONDS = 10, LONGEST_DOWNLOAD_SECONDS = 3600, HEADERS_SIZE_LIMIT = 256 << 10 };

struct connection {
    struct http *http;
    struct watch watch;
};

static void note_outcome(struct http_exchange *exchange, CURLcode outcome)
{
    long status = 0;
    long bytes_sent = 0;
    LAZY(curl_easy_getinfo)(exchange->easy, CURLINFO_RESPONSE_CODE, &status);
    LAZY(curl_easy_getinfo)(exchange->easy, CURLINFO_REQUEST_SIZE, &bytes_sent);
    exchange->status = outcome == CURLE_OK ? (int)status : 0;
    if (outcome == CURLE_OK || exchange->failure)
        return;
    exchange->failure = bytes_sent ? HTTP_NO_ANSWER : HTTP_NOT_SENT;
    bool untrusted =
        outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE;
    snprintf(exchange->reason, sizeof exchange->reason, "%s%s", LAZY(curl_easy_strerror)(outcome),
             untrusted ? "; SSL_CERT_FILE names the file of a private CA" : "");
}

static void advance(struct http *http, curl_socket_t socket)
{
    int count;
    LAZY(curl_multi_socket_action)(http->multi, socket, 0, &count);
    for (CURLMsg *message; (message = LAZY(curl_multi_info_read)(http->multi, &count));) {
        char *private;
        LAZY(curl_easy_getinfo)(message->easy_handle, CURLINFO_PRIVATE, &private);
        struct http_exchange *exchange = (struct http_exchange *)private;
        note_outcome(exchange, message->data.result);
        exchange->on_done(exchange->owner);
    }
}

static void connection_ready(void *owner)
{
    struct connection *connection = owner;
    advance(connection->http, connection->watch.descriptor);
}

static void timer_expired(void *owner)
{
    advance(owner, CURL_SOCKET_TIMEOUT);
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *owner, void *assigned)
{
    (void)easy;
    struct http *http = owner;
    struct connection *connection = assigned;
    if (wanted == CURL_POLL_REMOVE) {
        if (connection)
            loop_unwatch(&connection->watch);
        free(connection);
        return 0;
    }
    if (!connection) {
        if (!(connection = malloc(sizeof *connection)))
            out_of_memory();
        *connection = (struct connection){http, {socket, 0, connection_ready, connection}};
        LAZY(curl_multi_assign)(http->multi, socket, connection);
    }
    connection->watch.events =
        (wanted & CURL_POLL_IN ? POLLIN : 0) | (wanted & CURL_POLL_OUT ? POLLOUT : 0);
    loop_watch(http->loop, &connection->watch);
    return 0;
}

static int set_timer(CURLM *multi, long milliseconds, void *owner)
{
    (void)multi;
    struct http *http = owner;
    if (milliseconds < 0)
        loop_cancel_timer(&http->timer);
    else
        loop_set_timer(http->loop, &http->timer, milliseconds / 1e3);
    return 0;
}

bool http_open(struct http *http, struct loop *loop, struct error *error)
{
    *http = (struct http){.loop = loop, .timer = {timer_expired, http}};
    if (LAZY(curl_global_init)(CURL_GLOBAL_DEFAULT) != CURLE_OK ||
        !(http->multi = LAZY(curl_multi_init)()))
        return error_set(error, STATUS_MACHINE, "libcurl cannot start");
    LAZY(curl_multi_setopt)(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    LAZY(curl_multi_setopt)(http->multi, CURLMOPT_SOCKETDATA, http);
    LAZY(curl_multi_setopt)(http->multi, CURLMOPT_TIMERFUNCTION, set_timer);
    LAZY(curl_multi_setopt)(http->multi, CURLMOPT_TIMERDATA, http);
    return true;
}

void http_close(struct http *http)
{
    if (!http->multi)
        return;
    LAZY(curl_multi_cleanup)(http->multi);
    LAZY(curl_global_cleanup)();
    loop_cancel_timer(&http->timer);
    http->multi = NULL;
}

static size_t receive(char *bytes, size_t one, size_t length, void *owner)
{
    (void)one;
    struct http_exchange *exchange = owner;
    long status = 0;
    LAZY(curl_easy_getinfo)(exchange->easy, CURLINFO_RESPONSE_CODE, &status);
    exchange->received += length;
    if (exchange->received > exchange->limit) {
        exchange->failure = HTTP_TOO_LARGE;
        snprintf(exchange->reason, sizeof exchange->reason, "the reply is larger than %zu MiB",
                 exchange->limit >> 20);
    } else if (exchange->file < 0 || status != 200) {
        buffer_add(&exchange->body, bytes, length);
    } else if (!descriptor_write(exchange->file, bytes, length)) {
        exchange->failure = HTTP_CANNOT_SAVE;
        snprintf(exchange->reason, sizeof exchange->reason, "%s", strerror(errno));
    }
    return exchange->failure ? 0 : length;
}

/* Those of a proxy's reply, or of an interim one, come first, and are dropped. */
static size_t receive_header(char *line, size_t one, size_t length, void *owner)
{
    (void)one;
    struct buffer *headers = &((struct http_exchange *)owner)->reply_headers;
    if (length > strlen("HTTP/") && memcmp(line, "HTTP/", strlen("HTTP/")) == 0)
        buffer_truncate(headers, 0);
    buffer_add(headers, line, length);
    return headers->length <= HEADERS_SIZE_LIMIT ? length : 0;
}

static int keep_from_children(void *owner, curl_socket_t socket, curlsocktype purpose)
{
    (void)owner;
    (void)purpose;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    return CURL_SOCKOPT_OK;
}

static void set_deadlines(CURL *easy, const struct http_exchange *exchange)
{
    double whole = exchange->file < 0 ? exchange->timeout : LONGEST_DOWNLOAD_SECONDS;
    LAZY(curl_easy_setopt)(easy, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    LAZY(curl_easy_setopt)(easy, CURLOPT_TIMEOUT_MS, (long)ceil(whole * 1000));
    LAZY(curl_easy_setopt)(easy, CURLOPT_LOW_SPEED_LIMIT, 1L);
    LAZY(curl_easy_setopt)(easy, CURLOPT_LOW_SPEED_TIME, (long)ceil(exchange->timeout));
}

/* The curl program reads these variables, and the library does not. */
static void set_certificates(CURL *easy)
{
    static const struct {
        const char *variable;
        CURLoption option;
    } sources[] = {
        {"SSL_CERT_DIR", CURLOPT_CAPATH},
        {"SSL_CERT_FILE", CURLOPT_CAINFO},
        {"CURL_CA_BUNDLE", CURLOPT_CAINFO},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *path = getenv(sources[i].variable);
        if (path && *path)
            LAZY(curl_easy_setopt)(easy, sources[i].option, path);
    }
}

static void set_body(CURL *easy, const struct http_exchange *exchange)
{
    LAZY(curl_easy_setopt)(easy, CURLOPT_CUSTOMREQUEST, exchange->method);
    if (!exchange->request)
        return;
    LAZY(curl_easy_setopt)(easy, CURLOPT_COPYPOSTFIELDS, exchange->request);
    /* When a kept connection dies without a word, libcurl sends the request again, unasked. */
    LAZY(curl_easy_setopt)(easy, CURLOPT_FRESH_CONNECT, 1L);
}

void http_start(struct http *http, struct http_exchange *exchange)
{
    CURL *easy = LAZY(curl_easy_init)();
    if (!easy)
        out_of_memory();
    exchange->http = http;
    exchange->easy = easy;
    array_each (header, &exchange->headers)
        if (!(exchange->header_list = LAZY(curl_slist_append)(exchange->header_list, *header)))
            out_of_memory();

    LAZY(curl_easy_setopt)(easy, CURLOPT_URL, exchange->url);
    LAZY(curl_easy_setopt)(easy, CURLOPT_HTTPHEADER, exchange->header_list);
    LAZY(curl_easy_setopt)(easy, CURLOPT_USERAGENT, "gridci/" GRIDCI_VERSION);
    LAZY(curl_easy_setopt)(easy, CURLOPT_ACCEPT_ENCODING, exchange->file < 0 ? "" : NULL);
    LAZY(curl_easy_setopt)(easy, CURLOPT_NOSIGNAL, 1L);
    LAZY(curl_easy_setopt)(easy, CURLOPT_PRIVATE, exchange);
    LAZY(curl_easy_setopt)(easy, CURLOPT_WRITEFUNCTION, receive);
    LAZY(curl_easy_setopt)(easy, CURLOPT_WRITEDATA, exchange);
    LAZY(curl_easy_setopt)(easy, CURLOPT_HEADERFUNCTION, receive_header);
    LAZY(curl_easy_setopt)(easy, CURLOPT_HEADERDATA, exchange);
    LAZY(curl_easy_setopt)(easy, CURLOPT_SOCKOPTFUNCTION, keep_from_children);
    set_deadlines(easy, exchange);
    set_certificates(easy);
    set_body(easy, exchange);
    if (LAZY(curl_multi_add_handle)(http->multi, easy) != CURLM_OK)
        out_of_memory();
}

const char *http_header(struct arena *arena, const struct http_exchange *exchange, const char *name)
{
    const char *start = arena_format(arena, "\n%s:", name);
    const char *value = strcasestr(buffer_text(&exchange->reply_headers), start);
    if (!value)
        return NULL;
    value += strlen(start);
    return text_trim(arena, arena_copy(arena, value, strcspn(value, "\r\n")));
}

const char *http_location(const struct http_exchange *exchange)
{
    char *url = NULL;
    LAZY(curl_easy_getinfo)(exchange->easy, CURLINFO_REDIRECT_URL, &url);
    return url && (text_starts_with(url, "https://") || text_starts_with(url, "http://")) ? url
                                                                                          : NULL;
}

static bool is_loopback(const char *url)
{
    static const char *const names[] = {"127.0.0.1", "[::1]", "localhost", NULL};
    CURLU *parsed = LAZY(curl_url)();
    char *host = NULL;
    bool loopback = parsed && LAZY(curl_url_set)(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
                    LAZY(curl_url_get)(parsed, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                    text_index(host, names) >= 0;
    LAZY(curl_free)(host);
    LAZY(curl_url_cleanup)(parsed);
    return loopback;
}

bool http_is_downgrade(const char *from, const char *to)
{
    return text_starts_with(from, "https:") && !text_starts_with(to, "https:") &&
           !(is_loopback(from) && is_loopback(to));
}

void http_release(struct http_exchange *exchange)
{
    if (exchange->easy) {
        LAZY(curl_multi_remove_handle)(exchange->http->multi, exchange->easy);
        LAZY(curl_easy_cleanup)(exchange->easy);
    }
    LAZY(curl_slist_free_all)(exchange->header_list);
    buffer_release(&exchange->body);
    buffer_release(&exchange->reply_headers);
    *exchange = (struct http_exchange){0};
}

double http_parse_date(const char *text)
{
    return text ? fmax((double)LAZY(curl_getdate)(text, NULL), 0) : 0;
}

const char *http_escape(struct arena *arena, const char *text)
{
    char *escaped = LAZY(curl_easy_escape)(NULL, text, 0);
    if (!escaped)
        out_of_memory();
    const char *kept = arena_string(arena, escaped);
    LAZY(curl_free)(escaped);
    return kept;
}
