/* Any project file or matrix file gives cells and warnings, or is refused. */
#include "matrix/project/project.h"

#include <stdlib.h>
#include <string.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "orchestrator/github/entries.h"

/* The fuzzer is not to choose files to read. */
static bool names_a_file(struct arena *arena, const struct value *root)
{
    const struct value *matrix = value_get(root, "matrix");
    array_each (override, value_get_items(root, "overrides"))
        if ((*override)->type == VALUE_STRING)
            return true;
    return (matrix && matrix->type != VALUE_MAP) || value_get_text(root, "overrides", NULL) ||
           strcasestr(json_text(arena, root), "hashFiles");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const struct project_options no_options;
    SCOPED_ARENA(arena);
    struct error error = {0};
    struct project project;
    const struct value *root = document_parse(&arena, (const char *)bytes, length, "file", &error);
    if (!root || names_a_file(&arena, root))
        return 0;
    if (project_read(&arena, root, &no_options, &project, &error)) {
        project_warn(&project, &(struct warnings){&arena});
        if (entries_list(&arena, &project, &project.cells, &error))
            return 0;
    }
    if (error.status != STATUS_USAGE)
        abort();
    return 0;
}
