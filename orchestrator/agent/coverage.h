/* Which cells no online runner can serve. GitHub lets such a job wait a day, and says nothing. */
#pragma once

#include "base/terminal/terminal.h"
#include "matrix/project/placement.h"

struct demand {
    const char *name; /* of the cell */
    struct placement placement;
};
struct demands ARRAY_OF(struct demand);

struct coverage {
    /* {"runners": N, "cells": [{"name", "runs-on", "served", "runners": [NAME], "reason"}]} */
    const struct value *document;
    size_t unserved;
};

/*
 * Asks GitHub for the runners of `org` if it is not NULL, and for those of `repo`, which without
 * either is the repository of `folder`. Prints a row for each cell. It opens this process's loop.
 */
bool coverage_report(struct arena *arena, const char *repo, const char *org, const char *folder,
                     const struct demands *demands, struct terminal *terminal,
                     struct coverage *coverage, struct error *error);
