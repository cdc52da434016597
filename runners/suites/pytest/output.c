/* What a process that crashed or hung could not pass on itself. */
#include <fcntl.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "runners/suites/pytest/session.h"

enum { LARGEST_STACKS = 1 << 20 };

static void keep_captured(struct worker *worker, const char *name)
{
    SCOPED_DESCRIPTOR(file) =
        open(path_join(&worker->arena, worker->folder, name), O_RDONLY | O_CLOEXEC);
    char chunk[1 << 16];
    for (ssize_t length; file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0;)
        capture_add(worker->output, chunk, (size_t)length);
}

static bool is_noise(const char *line)
{
    static const char *const marks[] = {
        "/_pytest/",   "/pluggy/",    "/gridci_pytest/", "/pytest/__main__.py\"",
        "/bin/pytest", "/runpy.py\"", "\"<frozen ",      "/pytest_rerunfailures.py\""};
    for (size_t i = 0; i < COUNT_OF(marks) && text_starts_with(line, "  File "); i++)
        if (strstr(line, marks[i]))
            return true;
    return text_starts_with(line, "Extension modules: ") ||
           text_starts_with(line, "  Binary file ") ||
           text_starts_with(line, "Current thread's C stack");
}

/* Of forty frames, two are usually the user's. */
static void keep_lines(struct worker *worker, const struct strings *lines)
{
    array_each (line, lines) {
        if (is_noise(*line))
            continue;
        capture_add(worker->output, *line, strlen(*line));
        capture_add(worker->output, "\n", 1);
    }
}

/* faulthandler lists the newest thread first. The log has the current one, and then the oldest. */
static void keep_stacks(struct worker *worker)
{
    SCOPED_ARENA(scratch);
    SCOPED_BUFFER(text);
    struct error error;
    struct pytest_process *process = worker->state;
    const char *path = path_join(&scratch, worker->folder, "stacks");
    if (!file_read(path, LARGEST_STACKS, &text, &error) || text.length <= process->stacks_kept)
        return;
    struct strings lines = text_split(&scratch, text.bytes + process->stacks_kept, "\n");
    process->stacks_kept = text.length;
    struct ARRAY_OF(struct strings) others = {0};
    struct strings current = {0};
    struct strings *section = &current;
    array_each (line, &lines) {
        if (text_starts_with(*line, "Thread 0x")) {
            array_push(&scratch, &others, {0});
            section = &others.items[others.count - 1];
        } else if (**line != ' ') {
            section = &current;
        }
        array_push(&scratch, section, *line);
    }
    keep_lines(worker, &current);
    for (size_t i = others.count; i--;)
        keep_lines(worker, &others.items[i]);
}

void pytest_keep_output(struct worker *worker, bool all)
{
    if (all) {
        keep_captured(worker, "captured-stdout");
        keep_captured(worker, "captured-stderr");
    }
    keep_stacks(worker);
}
