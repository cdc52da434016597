/* Generated files: the options that they were written with, and whether they were edited. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* What the cells check out besides one commit's files. */
enum { WITH_SUBMODULES = 1, WITH_HISTORY = 2, WITH_LFS = 4 };

/* Those flags as inputs of actions/checkout, one on each line; NULL for none. */
const char *generated_checkout_inputs(struct arena *arena, unsigned checkout);

/* What an update keeps. Each text is NULL if the files do not have it. */
struct saved_options {
    const char *source;   /* URL@REF */
    const char *config;   /* from the repository's root */
    const char *branches; /* what stands between the brackets, as YAML */
    unsigned checkout;    /* WITH_ flags */
    bool static_cells, pages;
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
