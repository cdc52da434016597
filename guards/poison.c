#include "guards/poison.h"

#include <inttypes.h>
#include <sys/param.h>

#include "guards/report.h"

enum { SPANS_IN_A_LAUNCH = 32, THREADS = 256 }; /* check.ptx has room for the first */

static const char kernel[] = {
#include "guards/check.ptx.bytes"
};

struct checks {
    struct span spans[SPANS_IN_A_LAUNCH];
    unsigned count;
};

struct span poison_margin(const struct block *block)
{
    uint32_t size = (uint32_t)MIN(block->start - block->base, BLOCK_MARGIN);
    return (struct span){block->start - size, 2 * block->size, size, poison_of(block)};
}

struct span poison_slack(const struct block *block)
{
    device_address end = block->start + block->size;
    return (struct span){end, 2 * block->size + 1, (uint32_t)(block->base + block->mapped - end),
                         poison_of(block)};
}

bool poison_prepare(struct heap *heap)
{
    void *module, *overwrite;
    if (driver.load_module(&module, kernel) ||
        driver.get_function(&heap->checker, module, "gridci_check_poison") ||
        driver.allocate_pinned(&overwrite, sizeof *heap->overwrite))
        return false;
    heap->overwrite = overwrite;
    *heap->overwrite = 0;
    return true;
}

cuda_result poison_fill(struct block *block, size_t size, uint64_t serial, void *stream)
{
    bool is_unpoisoned = guard_mode == GUARDS_UNPOISONED;
    bool keeps_data = is_unpoisoned && block->size == size;
    block->size = size;
    block->serial = serial;
    device_address from = poison_margin(block).start;
    return keeps_data ? CUDA_OK
                      : driver.fill_async(from, is_unpoisoned ? 0 : poison_of(block),
                                          (block->base + block->mapped - from) / 2, stream);
}

static void launch(const struct heap *heap, struct checks *checks, void *stream)
{
    void *arguments[] = {(void *)&heap->overwrite, checks->spans};
    if (checks->count && guard_mode == GUARDS_ON)
        driver.launch(heap->checker, BLOCK_MARGIN / THREADS, checks->count, 1, THREADS, 1, 1, 0,
                      stream, arguments, NULL);
    checks->count = 0;
}

static void add(struct checks *checks, const struct block *block)
{
    checks->spans[checks->count++] = poison_margin(block);
    checks->spans[checks->count++] = poison_slack(block);
}

void poison_check(const struct block *block, void *stream)
{
    struct checks checks = {0};
    add(&checks, block);
    launch(block->heap, &checks, stream);
}

void poison_check_live(const struct heap *heap, uint64_t last_serial)
{
    struct checks checks = {0};
    const struct block *block;
    TAILQ_FOREACH (block, &heap->live, link) {
        if (poison_is_filled(block, last_serial))
            add(&checks, block);
        if (checks.count == SPANS_IN_A_LAUNCH)
            launch(heap, &checks, heap->stream);
    }
    launch(heap, &checks, heap->stream);
}

void poison_report(const struct heap *heap)
{
    uint64_t tag = *heap->overwrite;
    if (tag)
        report_overwrite("something wrote %s of an allocation of %" PRIu64 " bytes",
                         tag % 2 ? "past the end" : "before the start", tag / 2);
}
