#include "orchestrator/report/section.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/data/json.h"
#include "base/text.h"
#include "base/timestamp.h"

enum { TESTS_NAMED = 3, CELLS_NAMED = 6, SHORT_COMMIT = 9 };

struct section *section_add(struct report *report, struct section description)
{
    struct section *section = arena_new(report->arena, struct section);
    *section = description;
    array_push(report->arena, &report->sections, section);
    return section;
}

struct finding *finding_add(struct report *report, struct section *section, struct link link)
{
    struct finding *finding = arena_new(report->arena, struct finding);
    *finding = (struct finding){value_map(report->arena), link};
    array_push(report->arena, &section->findings, finding);
    return finding;
}

void finding_add_fact(struct report *report, struct finding *finding, struct fact fact)
{
    array_push(report->arena, &finding->facts, fact);
}

const char *section_size_text(struct arena *arena, const struct section *section)
{
    size_t count = section->findings.count;
    if (section->failures <= count)
        return arena_format(arena, "%zu", count);
    return arena_format(arena, "%zu, from %zu cause%s", section->failures, count,
                        text_plural(count));
}

struct ranked {
    double number;
    size_t place;
    struct finding *finding;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *left = a;
    const struct ranked *right = b;
    if (left->number != right->number)
        return left->number > right->number ? -1 : 1;
    return left->place < right->place ? -1 : 1;
}

void section_sort(struct section *section, const char *key)
{
    SCOPED_ARENA(scratch);
    size_t count = section->findings.count;
    struct finding **findings = section->findings.items;
    struct ranked *ranked = arena_new_array(&scratch, struct ranked, count);
    for (size_t i = 0; i < count; i++)
        ranked[i] =
            (struct ranked){key ? value_get_number(findings[i]->data, key, 0) : findings[i]->weight,
                            i, findings[i]};
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++)
        findings[i] = ranked[i].finding;
}

bool extent_has_track(const struct extent *extent, const struct track *track)
{
    array_each (known, &extent->tracks)
        if (*known == track)
            return true;
    return false;
}

void extent_add(struct arena *arena, struct extent *extent, struct track *track, size_t test)
{
    if (!extent_has_track(extent, track))
        array_push(arena, &extent->tracks, track);
    array_push(arena, &extent->tests, test);
}

struct value *tracks_to_value(struct arena *arena, const struct tracks *tracks)
{
    struct value *names = value_list(arena);
    array_each (track, tracks)
        value_append(arena, names, value_string(arena, (*track)->name));
    return names;
}

const char *names_text(struct arena *arena, const struct values *names, size_t most)
{
    SCOPED_BUFFER(text);
    for (size_t i = 0; i < names->count && i < most; i++)
        buffer_join(&text, ", ", names->items[i]->text);
    if (names->count > most)
        buffer_format(&text, " and %zu more", names->count - most);
    return buffer_keep(&text, arena);
}

static void add_test_facts(struct report *report, struct finding *finding, const struct values *ids)
{
    for (size_t i = 0; i < ids->count && i < TESTS_NAMED; i++)
        finding_add_fact(report, finding,
                         (struct fact){i ? "" : "tests", ids->items[i]->text, true});
    if (ids->count > TESTS_NAMED)
        finding_add_fact(report, finding,
                         (struct fact){"", arena_format(report->arena, "and %zu more",
                                                        ids->count - TESTS_NAMED)});
}

void extent_describe(struct report *report, const struct extent *extent, struct finding *finding)
{
    struct arena *arena = report->arena;
    const struct strings *ids = &report->timeline.archive->tests;
    struct value *cells = tracks_to_value(arena, &extent->tracks);
    struct value *tests = value_list(arena);
    SCOPED_ARENA(scratch);
    bool *seen = arena_new_array(&scratch, bool, ids->count);
    array_each (test, &extent->tests) {
        if (*test == WHOLE_CELL || seen[*test])
            continue;
        seen[*test] = true;
        value_append(arena, tests, value_string(arena, ids->items[*test]));
        array_push(arena, &finding->tests, *test);
    }
    value_put(arena, finding->data, "tests", tests);
    value_put(arena, finding->data, "cells", cells);
    value_put_number(arena, finding->data, "count", (double)extent->tests.count);
    add_test_facts(report, finding, &tests->items);
    finding_add_fact(report, finding,
                     (struct fact){"cells", names_text(arena, &cells->items, CELLS_NAMED), true});

    size_t test_count = tests->items.count;
    finding->extent =
        arena_format(arena, "%zu cell%s", cells->items.count, text_plural(cells->items.count));
    if (test_count)
        finding->extent = arena_format(arena, "%zu test%s on %s", test_count,
                                       text_plural(test_count), finding->extent);
}

struct value *run_to_value(const struct report *report, ptrdiff_t run)
{
    struct arena *arena = report->arena;
    if (run == NO_RUN)
        return value_string(arena, NULL);
    const struct matrix_run *that = report->timeline.runs.items[run];
    struct value *map = value_map(arena);
    value_put_number(arena, map, "number", (double)that->number);
    value_put_text(arena, map, "started", timestamp_text(arena, that->started));
    value_put_text(arena, map, "commit", that->origin.commit);
    if (that->origin.commit && that->edited)
        value_put(arena, map, "edited", value_boolean(true));
    value_put_text(arena, map, "branch", that->origin.branch);
    value_put_text(arena, map, "id", that->origin.key);
    value_put_text(arena, map, "url", that->origin.url);
    return map;
}

const char *run_date(const struct report *report, ptrdiff_t run)
{
    return timestamp_date(report->arena, report->timeline.runs.items[run]->started);
}

const char *value_as_text(struct arena *arena, const struct value *value)
{
    return value->type == VALUE_STRING ? value->text : json_text(arena, value);
}

const char *commit_short(struct arena *arena, const char *commit)
{
    return arena_format(arena, "%.*s", SHORT_COMMIT, commit);
}

double number_rounded(double number)
{
    char text[32];
    snprintf(text, sizeof text, "%.6g", number);
    return strtod(text, NULL);
}
