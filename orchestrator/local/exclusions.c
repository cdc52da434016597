#include "orchestrator/local/exclusions.h"

#include "base/data/json.h"
#include "base/hash.h"
#include "base/os.h"
#include "base/text.h"
#include "matrix/project/prepare.h"

struct digest {
    struct arena *arena;
    struct hash hash;
};

static void add_value(struct digest *digest, const struct value *value)
{
    hash_add_text(&digest->hash, json_text(digest->arena, value ?: &value_null));
}

static void add_strings(struct digest *digest, const struct strings *strings)
{
    add_value(digest, value_from_strings(digest->arena, strings));
}

static void add_step(struct digest *digest, const struct step *step)
{
    hash_add_text(&digest->hash, step->script ?: "");
    hash_add_text(&digest->hash, step->folder ?: "");
    add_value(digest, step->env);
}

static void add_suite(struct digest *digest, const struct suite *suite)
{
    const struct strings *lists[] = {&suite->subjects, &suite->arguments, &suite->wrapper,
                                     &suite->command,  &suite->include,   &suite->flags,
                                     &suite->libraries};
    hash_add_text(&digest->hash, suite->name);
    hash_add_text(&digest->hash, suite->kind);
    hash_add_text(&digest->hash, suite->folder);
    add_step(digest, &suite->activate);
    add_value(digest, settings_to_value(digest->arena, &suite->settings));
    add_value(digest, suite->defines);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        add_strings(digest, lists[i]);
}

/* Of all that the cell would do here. */
static const char *digest_work(struct arena *arena, const struct local_cell *local)
{
    const struct cell *cell = local->cell;
    const struct steps *phases[] = {&cell->setup, &cell->checks, &cell->teardown};
    struct digest digest = {arena, hash_start()};
    hash_add_text(&digest.hash, cell_shard_text(arena, cell) ?: "");
    hash_add_text(&digest.hash, cell->build ? cell->build->name : "");
    add_value(&digest, local->container ? cell->placement.container : NULL);
    add_value(&digest, settings_to_value(arena, &cell->settings));
    add_step(&digest, &cell->activate);
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        array_each (step, phases[i])
            add_step(&digest, step);
    array_each (suite, &cell->suites)
        add_suite(&digest, suite);
    array_each (override, &cell->overrides) {
        add_strings(&digest, &override->tests);
        add_value(&digest, settings_to_value(arena, &override->layer));
        add_value(&digest, value_number(arena, override->skip));
    }
    return hash_finish_hex(&digest.hash, arena);
}

/* Of what only its job gives it. */
static const char *digest_job(struct arena *arena, const struct cell *cell)
{
    struct digest digest = {arena, hash_start()};
    hash_add_text(&digest.hash, cell->placement.group ?: "");
    add_strings(&digest, &cell->placement.labels);
    add_value(&digest, cell->placement.container);
    add_value(&digest, prepare_read_values(arena, cell));
    return hash_finish_hex(&digest.hash, arena);
}

void exclusions_apply(struct arena *arena, struct local_cells *cells)
{
    SCOPED_ARENA(scratch);
    struct strings works = {0}, jobs = {0}, names = {0};
    array_each (local, cells) {
        if (local->options.failed || local->options.failures)
            return; /* each cell has tests of its own to repeat */
        const char *system = placement_other_system(&local->cell->placement);
        if (system && !text_equal(system, os_name())) {
            local->reason = arena_format(arena, "its runner has %s", system);
            continue;
        }
        const char *work = digest_work(&scratch, local), *job = digest_job(&scratch, local->cell);
        int first = text_index(work, works.items);
        if (first >= 0 && !text_equal(job, jobs.items[first]))
            local->reason =
                arena_format(arena, "on this machine it would only repeat %s", names.items[first]);
        array_push(&scratch, &works, work);
        array_push(&scratch, &jobs, job);
        array_push(&scratch, &names, local->cell->name);
    }
}
