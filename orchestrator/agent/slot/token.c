#include "orchestrator/agent/slot/token.h"

#include <sys/stat.h>

#include "base/data/document.h"
#include "base/process/child.h"
#include "runners/engine/shell.h"

enum { COMMAND_SECONDS = 60 };

#define TOKEN_MARK "gridci-token:"

/* Each slot reads the file again, and after each refusal, so it cannot be a pipe. */
static const char *read_token(struct arena *arena, const char *path, struct error *error)
{
    SCOPED_BUFFER(text);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        error_set(error, STATUS_USAGE, "%s is not a regular file; see --token-command", path);
    else if (document_read_text(path, &text, error))
        return buffer_keep(&text, arena);
    error_wrap(error, "--token-file");
    return NULL;
}

/* A child's two streams arrive as one, so its stdout is held back until it has succeeded. */
static const char *run_command(struct arena *arena, const char *script, struct loop *loop,
                               struct error *error)
{
    struct environment environment = environment_inherited(arena);
    struct strings words = shell_command(
        arena, &environment,
        arena_format(arena, "token=$(set -e\n%s\n)\nprintf '" TOKEN_MARK "%%s' \"$token\"",
                     script));
    struct child child = {0};
    if (!child_start(loop, &child, &(struct command){words.items, &environment}, error))
        return NULL;
    child_set_deadline(&child, COMMAND_SECONDS);
    while (child.running) {
        if (loop->stop_requests > 1)
            child_kill(&child);
        loop_step(loop);
    }

    const char *mark = strstr(buffer_text(&child.output.head), TOKEN_MARK);
    const char *token = NULL;
    if (mark && child_succeeded(&child))
        token = arena_string(arena, mark + strlen(TOKEN_MARK));
    else
        error_set(error, STATUS_MACHINE, "--token-command: %s: %s",
                  child.timed_out ? "timed out" : spawn_describe_exit(arena, child.wait_status),
                  mark ? "" : capture_last_line(&child.output, arena));
    child_release(&child);
    return token;
}

const char *token_fetch(struct arena *arena, const struct agent *agent, struct loop *loop,
                        struct error *error)
{
    return agent->token_file ? read_token(arena, agent->token_file, error)
                             : run_command(arena, agent->token_command, loop, error);
}
