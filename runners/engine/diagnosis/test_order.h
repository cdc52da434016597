/*
 * A test may fail because of one that ran before it in its process. Finding out takes tries that
 * nobody asked for, so they are made only in a cell that is red, and never turn it green.
 */
#pragma once

#include "runners/engine/suite.h"

/* For a suite whose jobs have all had their turn. */
void diagnosis_run(struct suite_run *suite);
