/* Generated files: the options that they were written with, and whether they were edited. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* What an update keeps. Each text is NULL if the files do not have it. */
struct saved_options {
    const char *source;   /* URL@REF */
    const char *config;   /* from the repository's root */
    const char *branches; /* what stands between the brackets, as YAML */
    bool static_cells, pages, submodules;
};

/* Adds the options that one file shows to those found so far. */
void generated_read_options(struct arena *arena, const char *text, struct saved_options *saved);

/* The text with a last line that holds its checksum. */
const char *generated_add_checksum(struct arena *arena, const char *text);

/*
 * Whether `earlier`, before any edits, was the same as `text`. Line
 * endings, blank lines and spaces at the ends of lines never count.
 */
bool generated_is_current(const char *earlier, const char *text);

enum edits {
    EDITS_NONE, /* apart from `saved` */
    EDITS_MADE,
    EDITS_IN_CELLS_UNKNOWN, /* --static without a checksum: only its cells may be edited */
};
enum edits generated_find_edits(const char *text, const struct saved_options *saved);
