/* Any zip file is unpacked within its folder, or found unfit. */
#include <stdint.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "orchestrator/github/archive.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct error error;
    char top[] = "/tmp/gridci-fuzz-XXXXXX";
    if (!mkdtemp(top))
        abort();
    const char *zip = path_join(&arena, top, "zip");
    const char *folder = path_join(&arena, top, "folder");
    if (!file_write(zip, bytes, length, &error) ||
        (archive_is_zip(zip) && !archive_unpack(zip, folder, &error) &&
         error.cause != ARCHIVE_INVALID))
        abort();
    unlink(zip);
    file_remove_tree(folder);
    if (rmdir(top) != 0)
        abort();
    return 0;
}
