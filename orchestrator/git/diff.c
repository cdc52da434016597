#include "orchestrator/git/diff.h"

#include <git2.h>
#include <string.h>

#include "orchestrator/lazy/lazy.h"

const char *diff_texts(struct arena *arena, const char *before, const char *after)
{
    LAZY(git_libgit2_init)();
    git_patch *patch;
    git_buf text = {0};
    git_diff_options options = GIT_DIFF_OPTIONS_INIT;
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_IGNORE_WHITESPACE_EOL;
    if (LAZY(git_patch_from_buffers)(&patch, before, strlen(before), "a", after, strlen(after), "b",
                                     &options) != 0 ||
        LAZY(git_patch_to_buf)(&text, patch) != 0)
        out_of_memory();
    const char *hunks = arena_string(arena, strstr(text.ptr ?: "", "@@ ") ?: "");
    LAZY(git_buf_dispose)(&text);
    LAZY(git_patch_free)(patch);
    LAZY(git_libgit2_shutdown)();
    return hunks;
}
