/*
 * A test may fail because of one that ran before it in its process. Finding out takes runs that the
 * user did not ask for, so they are made only in a red cell, and never turn it green.
 */
#pragma once

#include "runners/engine/suite.h"

/* Call it when all of the suite's jobs have run. */
void diagnose_test_order(struct suite_run *suite);
