/* Suggests settings that would save time, but are off because they may change a verdict. */
#pragma once

#include "runners/engine/suite.h"

/* Considers more workers for suites that ran in one. */
void advice_consider(struct suite_run *suites, size_t count);

/* Notes the best that has been suggested, if it is worth the reader's time. */
void advice_give(struct run *run);
