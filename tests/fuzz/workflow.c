/* Any workflow is planned or refused. */
#include <stdlib.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "matrix/workflow/plan.h"

static struct repository describe(struct arena *arena, const char *folder, const char *ref)
{
    (void)arena, (void)folder, (void)ref;
    return (struct repository){"acme/kernels", "refs/heads/main", "1a2b"};
}

static bool calls_a_file(struct arena *arena, const struct value *root)
{
    const char *json = json_text(arena, root);
    return strstr(json, "\"./") || strstr(json, "\"$/");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error = {0};
    const struct value *root = document_parse(&arena, (const char *)bytes, length, "file", &error);
    /* The fuzzer is not to choose files to read. */
    if (!root || !workflow_is(root) || calls_a_file(&arena, root))
        return 0;
    struct planned_jobs jobs = {0};
    if (!workflow_plan(&arena, root, &(struct workflow_options){.with_scripts = true, describe},
                       &jobs, &(struct warnings){&arena}, &error) &&
        error.status != STATUS_USAGE)
        abort();
    return 0;
}
