#include "guards/history.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "guards/call_site.h"
#include "guards/poison.h"
#include "guards/report.h"

/* The second limit is for fully written blocks, which are scanned only for new NaNs. */
enum { LARGEST_SCANNED = 64 << 20, LARGEST_RESCANNED = 1 << 20 };

struct history {
    struct call_site site;
    size_t unwritten; /* bytes that were poison still, at the last look */
    size_t nans;
    char writer[NAME_SIZE]; /* the last kernel to make them fewer; or "" */
};

void history_begin(struct block *block)
{
    if (!block->history && !(block->history = malloc(sizeof *block->history)))
        abort();
    *block->history = (struct history){.unwritten = block->size};
    call_site_capture(&block->history->site);
}

const char *history_describe(const struct block *block)
{
    static char text[CALL_SITE_SIZE + 64];
    const char *site = call_site_text(&block->history->site);
    snprintf(text, sizeof text, "an allocation of %zu bytes%s%s", block->size,
             *site ? " made at " : "", site);
    return text;
}

/* NULL if the device is in error. It lasts until the next call. */
static const void *fetch(device_address start, size_t size, void *stream)
{
    static void *copy;
    copy = copy ?: malloc(LARGEST_SCANNED);
    return !copy || !size || driver.download_async(copy, start, size, stream) ||
                   driver.synchronize_stream(stream)
               ? NULL
               : copy;
}

static void check_span(const struct block *block, struct span span, const char *kernel,
                       void *stream)
{
    const unsigned char *bytes = fetch(span.start, span.size, stream);
    size_t first = SIZE_MAX, end = 0;
    for (size_t i = 0; bytes && i < span.size; i++) {
        if (bytes[i] != (unsigned char)(span.poison >> (span.start + i) % 2 * 8)) {
            first = MIN(first, i);
            end = i + 1;
        }
    }
    bool is_slack = span.tag % 2;
    if (end)
        report_overwrite("%s%s wrote up to %zu bytes %s of %s", kernel ? "kernel " : "something",
                         kernel ?: "", is_slack ? end : span.size - first,
                         is_slack ? "past the end" : "before the start", history_describe(block));
}

struct contents {
    size_t poison, nans; /* in bytes */
};

/* By 32-bit words, which real data seldom matches. Arithmetic on poison gives the GPU's own NaN. */
static struct contents scan(const struct block *block, void *stream)
{
    size_t count = block->size / 4;
    const uint32_t *words =
        block->size <= LARGEST_SCANNED ? fetch(block->start, 4 * count, stream) : NULL;
    struct contents contents = {0};
    for (size_t i = 0; words && i < count; i++) {
        contents.poison += words[i] == poison_of(block) * 0x10001U ? 4 : 0;
        contents.nans += words[i] == 0x7FFFFFFF || words[i] == 0x7FFF7FFF ? 4 : 0;
    }
    if (contents.poison && contents.poison == 4 * count)
        contents.poison = block->size;
    return contents;
}

void history_update(struct block *block, const char *kernel, void *stream)
{
    struct history *history = block->history;
    check_span(block, poison_slack(block), kernel, stream);
    check_span(block, poison_margin(block), kernel, stream);
    if (!history->unwritten && (!kernel || block->size > LARGEST_RESCANNED))
        return;
    struct contents contents = scan(block, stream);
    if (kernel && contents.nans > history->nans)
        report_clue("kernel %s left NaN in %s", kernel, history_describe(block));
    if (kernel && contents.poison < history->unwritten) {
        snprintf(history->writer, sizeof history->writer, "%s", kernel);
    } else if (contents.poison && *history->writer) {
        report_clue("kernel %s left %zu bytes unwritten in %s", history->writer, contents.poison,
                    history_describe(block));
    }
    history->unwritten = contents.poison;
    history->nans = contents.nans;
}
