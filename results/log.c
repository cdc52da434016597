#include "results/log.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

enum { SMALLEST_SHARE = 256, LARGEST_SHARE = 16 << 10, LARGEST_LOG = 32 << 20 };

size_t log_share(const struct cell_result *result, size_t budget)
{
    size_t count = result->problems.count;
    array_each (test, &result->tests)
        array_each (attempt, &(*test)->attempts)
            count += attempt->log != NULL;
    return MAX(MIN(budget / MAX(count, 1), LARGEST_SHARE), SMALLEST_SHARE);
}

static void add_ends(struct buffer *ends, const char *text, size_t length, size_t size)
{
    size_t head = length > size ? size / 4 : length;
    unicode_add_printable(ends, text, head);
    if (head == length)
        return;
    size_t tail = size - head;
    buffer_format(ends, "\n[... %zu bytes left out ...]\n", length - size);
    unicode_add_printable(ends, text + length - tail, tail);
}

bool log_is_cut(const char *text)
{
    return strstr(text, " bytes left out ...]\n") != NULL;
}

/* A result may come from a pull request's artifact, and the page that shows its logs be public. */
static bool is_file_within(const char *folder, const char *path)
{
    char real_folder[PATH_MAX];
    char real_path[PATH_MAX];
    struct stat status;
    return realpath(folder, real_folder) && realpath(path, real_path) &&
           text_starts_with(real_path, real_folder) && real_path[strlen(real_folder)] == '/' &&
           stat(real_path, &status) == 0 && S_ISREG(status.st_mode);
}

void log_read(const struct cell_result *result, const char *log, size_t size, struct buffer *ends)
{
    if (!log)
        return;
    if (!result->folder) {
        add_ends(ends, log, strlen(log), size);
        return;
    }
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(whole);
    struct error error;
    const char *path = path_join(&scratch, result->folder, log);
    if (is_file_within(result->folder, path) && file_read(path, LARGEST_LOG, &whole, &error))
        add_ends(ends, buffer_text(&whole), whole.length, size);
}
