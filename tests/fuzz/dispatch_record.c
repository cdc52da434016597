/* Any record of a dispatch is passed over, or can be resumed and saved again. */
#include "orchestrator/dispatch/record.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error;
    char root[] = "/tmp/gridci-fuzz-XXXXXX";
    if (!mkdtemp(root))
        abort();
    const char *folder = path_join(&arena, root, RECORD_NONCE_PREFIX "0123456789ab");
    if (!file_make_folders(folder, &error) ||
        !file_write(path_join(&arena, folder, "dispatch.json"), bytes, length, &error))
        abort();
    struct dispatch_record record = {&arena};
    struct github_site site = {"http://127.0.0.1", .repository = "acme/kernels"};
    if (dispatch_record_resume_run(&record, root, &site, 7, "")) {
        dispatch_record_add(&record, &record.dispatches.items[0]->cells, record.spec.commit);
        if (!dispatch_record_save(&record, &error))
            abort();
        dispatch_record_close(&record);
    }
    file_remove_tree(root);
    return 0;
}
