#include "orchestrator/agent/state/runner_dir.h"

#include "base/data/document.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "orchestrator/github/listing.h"

enum { SIZE_LIMIT = 32 << 10 }; /* they reach a helper in one variable, which holds 128 KiB */

bool runner_dir_read_lines(struct arena *arena, const char *path, struct strings *lines,
                           struct error *error)
{
    SCOPED_BUFFER(file);
    if (file_exists(path) && !document_read_text(path, &file, error))
        return false;
    if (file.length > SIZE_LIMIT)
        return error_at(error, (struct position){path}, "larger than the limit of %d KiB",
                        SIZE_LIMIT >> 10);
    *lines = text_split(arena, buffer_text(&file), "\r\n");
    return true;
}

bool runner_dir_add_variables(struct arena *arena, struct environment *environment,
                              const char *runner_dir, struct error *error)
{
    struct strings path = {0};
    struct strings settings = {0};
    if (!runner_dir_read_lines(arena, path_join(arena, runner_dir, ".path"), &path, error) ||
        !runner_dir_read_lines(arena, path_join(arena, runner_dir, ".env"), &settings, error))
        return false;
    if (path.count)
        environment_set(arena, environment, "PATH", path.items[0]);
    array_each (line, &settings) {
        const char *equals = strchr(*line, '=');
        if (equals && equals > *line && **line != '#')
            environment_set(arena, environment, arena_copy(arena, *line, (size_t)(equals - *line)),
                            equals[1] ? equals + 1 : NULL);
    }
    return true;
}

bool runner_dir_read_id(const char *runner_dir, int64_t *id, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *path = path_join(&scratch, runner_dir, ".runner");
    if (!file_exists(path))
        return error_set(error, STATUS_USAGE,
                         "--gate-label is for a runner that config.sh has registered, and there "
                         "is no %s",
                         path);
    const struct value *settings = document_load(&scratch, path, error);
    *id = github_number(settings, "agentId");
    return settings && (*id || error_at(error, settings->at, "there is no agentId"));
}
