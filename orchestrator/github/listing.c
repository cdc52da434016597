#include "orchestrator/github/listing.h"

#include "base/timestamp.h"

enum { PAGE_SIZE = 100, MOST_PAGES = 1000, MOST_ATTEMPTS = 1000 };

int64_t github_number(const struct value *object, const char *key)
{
    double number = value_get_number(object, key, 0);
    return number > 0 && number < 0x1p63 ? (int64_t)number : 0;
}

int github_attempt(const struct value *object)
{
    return (int)(github_number(object, "run_attempt") % MOST_ATTEMPTS);
}

double github_time(const struct value *object, const char *key)
{
    return timestamp_parse(value_get_text(object, key, ""));
}

/* An item that is added while the pages are read pushes another on to the next page. */
static bool is_listed(const struct values *items, int64_t id)
{
    for (size_t back = 1; id && back <= items->count && back <= PAGE_SIZE; back++)
        if (github_number(items->items[items->count - back], "id") == id)
            return true;
    return false;
}

/* Whether later pages may still have something that is wanted. */
static bool take_page(struct arena *arena, const struct github_listing *listing,
                      const struct values *page, struct values *items)
{
    bool more = page->count;
    array_each (item, page) {
        int64_t id = github_number(*item, "id");
        if (listing->after_id && id <= listing->after_id)
            more = false;
        else if (!is_listed(items, id))
            array_push(arena, items, *item);
        if (listing->most && items->count >= listing->most)
            return false;
    }
    return more;
}

/* Gitea calls the size `limit`, and sends no links. */
static const char *page_path(struct arena *arena, const struct github_listing *listing, int page)
{
    size_t size = listing->most && listing->most < PAGE_SIZE ? listing->most : PAGE_SIZE;
    return arena_format(arena, "%s%cper_page=%zu&limit=%zu&page=%d", listing->path,
                        strchr(listing->path, '?') ? '&' : '?', size, size, page);
}

bool github_list(struct github *github, struct arena *arena, const struct github_listing *listing,
                 struct values *items, struct error *error)
{
    const char *link = NULL;
    size_t seen = 0;
    for (int number = 1; number <= MOST_PAGES; number++) {
        struct github_call call = {
            .path = link ?: page_path(arena, listing, number),
            .needs = listing->needs,
            .not_found = listing->not_found,
            .arena = arena,
        };
        if (!github_send(github, &call, error))
            return false;
        const struct value *page = value_get(call.reply, listing->key);
        if (!page)
            return error_set(error, STATUS_MACHINE, "the reply to GET %s has no '%s'",
                             listing->path, listing->key);
        seen += page->items.count;
        link = call.next_page;
        if (!take_page(arena, listing, &page->items, items) ||
            (!link && (int64_t)seen >= github_number(call.reply, "total_count")))
            return true;
    }
    return error_set(error, STATUS_MACHINE, "GET %s goes on past %d pages", listing->path,
                     MOST_PAGES);
}
