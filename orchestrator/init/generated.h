/* What the workflows of an earlier `gridci init` say about how they were written. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* What an update keeps. Each text is NULL if the files do not have it. */
struct choices {
    const char *source;   /* URL@REF */
    const char *config;   /* from the repository's root */
    const char *branches; /* what stands between the brackets, as YAML */
    bool static_cells, pages, submodules;
};

/* Adds what one file says to what those before it said. */
void written_read_choices(struct arena *arena, const char *text, struct choices *choices);

/* The text with a last line that holds its checksum. */
const char *written_sign(struct arena *arena, const char *text);

/*
 * Whether `earlier` was written as `text` is now, whatever has been edited in it since. Line
 * endings, blank lines and spaces at the ends of lines never count.
 */
bool written_is_current(const char *earlier, const char *text);

enum edits {
    EDITS_NONE, /* apart from `choices` */
    EDITS_MADE,
    EDITS_IN_CELLS_UNKNOWN, /* an unsigned file of --static: the rest of it is as written */
};
enum edits written_find_edits(const char *text, const struct choices *choices);
