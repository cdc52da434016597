#include "orchestrator/history/parts.h"

#include <math.h>

#include "base/data/json.h"
#include "base/text.h"
#include "orchestrator/history/history.h"

struct part {
    const char *identity; /* all that must agree for one to replace the other */
    const char *digest;
    double started;
    const char *marker; /* a test that a later try at it would have too; or NULL */
    bool has_verdict;
    const struct cell_result *result; /* NULL unless all are of one run, and so stay in memory */
};

static const char *marker_test(const struct cell_result *result)
{
    array_each (test, &result->tests)
        if ((*test)->status == TEST_FAILED)
            return (*test)->id;
    return result->tests.count ? result->tests.items[0]->id : NULL;
}

static bool has_test(const struct cell_result *result, const char *id)
{
    array_each (test, &result->tests)
        if (text_equal((*test)->id, id))
            return true;
    return false;
}

/* A result without a verdict may be replaced by a retry. JUnit files are never retried. */
static bool has_verdict(const struct cell_result *result)
{
    return result->foreign || result->state <= CELL_FAILED;
}

static bool is_separate_part(const struct parts *parts, const struct part *earlier,
                             const struct cell_result *result)
{
    if (text_equal(earlier->digest, result->digest))
        return false;
    if (!parts->one_run && fabs(earlier->started - result->started) >= LONGEST_RUN)
        return false;
    if (!has_verdict(result))
        return earlier->result && marker_test(result) &&
               !has_test(earlier->result, marker_test(result));
    if (result->foreign || (parts->one_run && earlier->has_verdict))
        return true;
    return earlier->marker && !result->partial && !has_test(result, earlier->marker);
}

void parts_separate(struct parts *parts, const struct result_file *file, struct cell_result *result)
{
    SCOPED_ARENA(scratch);
    if (result->origin.key)
        return; /* its attempt number tells retries apart */
    const char *identity = arena_format(&scratch, "%s\n%s\n%s\n%s\n%s", result->name,
                                        result->shard ?: "", result->origin.commit ?: "",
                                        result->matrix ? json_text(&scratch, result->matrix) : "",
                                        parts->one_run ? "" : results_run_label(&scratch, file));
    array_each (earlier, &parts->seen) {
        if (text_equal(earlier->identity, identity) && is_separate_part(parts, earlier, result)) {
            result->shard = file->path;
            return;
        }
    }
    const char *marker = marker_test(result);
    array_push(parts->arena, &parts->seen,
               {arena_string(parts->arena, identity), arena_string(parts->arena, result->digest),
                result->started, marker ? arena_string(parts->arena, marker) : NULL,
                has_verdict(result), parts->one_run ? result : NULL});
}
