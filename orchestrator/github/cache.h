/* Replies by their URLs and ETags, so that asking again for what has not changed is free. */
#pragma once

#include <sys/queue.h>

#include "base/buffer.h"

struct cached_reply {
    const char *url;
    const char *etag;
    const char *next_page; /* or NULL */
    const char *body;
    size_t length;

    struct arena arena;
    TAILQ_ENTRY(cached_reply) link;
};

/* Its size is bounded: the replies longest unused make room. It must not move once it is open. */
struct reply_cache {
    TAILQ_HEAD(, cached_reply) replies;
    size_t size;
};

void reply_cache_open(struct reply_cache *cache);
void reply_cache_close(struct reply_cache *cache);

/* NULL if there is none. It is valid until the cache next changes. */
const struct cached_reply *reply_cache_find(struct reply_cache *cache, const char *url);

void reply_cache_store(struct reply_cache *cache, const char *url, const char *etag,
                       const char *next_page, const struct buffer *body);
