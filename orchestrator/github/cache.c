#include "orchestrator/github/cache.h"

#include "base/text.h"

enum { SIZE_LIMIT = 8 << 20, OVERHEAD = 64 << 10 };

static size_t size_of(const struct cached_reply *reply)
{
    return reply->length + OVERHEAD;
}

static void drop(struct reply_cache *cache, struct cached_reply *reply)
{
    struct arena arena = reply->arena;
    TAILQ_REMOVE(&cache->replies, reply, link);
    cache->size -= size_of(reply);
    arena_release(&arena);
}

static struct cached_reply *look_up(const struct reply_cache *cache, const char *url)
{
    struct cached_reply *reply = TAILQ_FIRST(&cache->replies);
    while (reply && !text_equal(reply->url, url))
        reply = TAILQ_NEXT(reply, link);
    return reply;
}

void reply_cache_open(struct reply_cache *cache)
{
    TAILQ_INIT(&cache->replies);
    cache->size = 0;
}

void reply_cache_close(struct reply_cache *cache)
{
    while (!TAILQ_EMPTY(&cache->replies))
        drop(cache, TAILQ_FIRST(&cache->replies));
}

const struct cached_reply *reply_cache_find(struct reply_cache *cache, const char *url)
{
    struct cached_reply *reply = look_up(cache, url);
    if (reply) {
        TAILQ_REMOVE(&cache->replies, reply, link);
        TAILQ_INSERT_TAIL(&cache->replies, reply, link);
    }
    return reply;
}

void reply_cache_store(struct reply_cache *cache, const char *url, const char *etag,
                       const char *next_page, const struct buffer *body)
{
    struct cached_reply *reply = look_up(cache, url);
    if (reply)
        drop(cache, reply);

    struct arena arena = {0};
    reply = arena_new(&arena, struct cached_reply);
    reply->url = arena_string(&arena, url);
    reply->etag = arena_string(&arena, etag);
    reply->next_page = next_page ? arena_string(&arena, next_page) : NULL;
    reply->body = buffer_keep(body, &arena);
    reply->length = body->length;
    reply->arena = arena;
    TAILQ_INSERT_TAIL(&cache->replies, reply, link);
    cache->size += size_of(reply);
    while (cache->size > SIZE_LIMIT)
        drop(cache, TAILQ_FIRST(&cache->replies));
}
