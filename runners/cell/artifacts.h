/* The files that a project wants kept with a cell's results. */
#pragma once

#include "runners/output/state.h"

/* Copies what `artifacts` matches into the results folder, and notes what it cannot copy. */
void artifacts_keep(struct run *run);
