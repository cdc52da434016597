/* Any bytes load as YAML or JSON, or are refused with a place; and what loads survives as JSON. */
#include <stdlib.h>

#include "base/data/document.h"
#include "base/data/json.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error;
    const struct value *root = document_parse(&arena, (const char *)bytes, length, "file", &error);
    if (!root) {
        if (error.status != STATUS_USAGE || !text_starts_with(error.message, "file:"))
            abort();
        return 0;
    }
    const char *json = json_text(&arena, root);
    const struct value *again = json_parse(&arena, json, strlen(json), root->at, &error);
    if (!again || !text_equal(json_text(&arena, again), json))
        abort();
    return 0;
}
