/* Classifies a test that has already failed, by the text of its errors and output. */
#pragma once

#include "runners/engine/kind.h"

/* A device fault or out-of-memory if a known error message shows one; otherwise its own outcome. */
enum outcome symptoms_refine(const struct ending *ending, struct capture *output);

/*
 * Describes the full disk or /dev/shm that explains a failure; or NULL. `written` are the folders
 * that every run writes to.
 */
const char *symptoms_of_host(struct arena *arena, const struct attempt *attempt,
                             struct capture *output, const struct strings *written,
                             const struct environment *environment);

/* How often what a test raised, or else what it printed, has the word "nan". */
int symptoms_count_nans(const struct ending *ending, struct capture *output);
