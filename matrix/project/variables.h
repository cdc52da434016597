/*
 * $NAME, ${NAME} and ${NAME:-TEXT} in paths and arguments. They are filled in when they are used,
 * so that they see what `setup` and `activate` have set. $$ is a dollar sign.
 * A variable that is unset or empty, and has no such TEXT, is a usage error.
 */
#pragma once

#include "base/process/environment.h"
#include "matrix/project/cell.h"

const char *variables_fill(struct arena *arena, const char *text,
                           const struct environment *environment, struct error *error);

/* Sets `*folder` from a `working-directory`, unless that is NULL. */
bool variables_fill_folder(struct arena *arena, const struct cell *cell, const char *given,
                           const struct environment *environment, const char **folder,
                           struct error *error);

/* Fills in all but the folder, which must be done first. The lists are replaced, not changed. */
bool variables_fill_suite(struct arena *arena, struct suite *suite,
                          const struct environment *environment, struct error *error);
