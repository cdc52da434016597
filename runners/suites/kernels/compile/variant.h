/* What one case needs to be compiled: its kernels, with its types and defines filled in. */
#pragma once

#include "base/data/value.h"
#include "runners/suites/kernels/cases.h"

/*
 * A list with a map for each GC_KERNEL, GC_LAUNCHER and GC_VARIABLE:
 *   path      its file, from the suite's folder
 *   entry     its name in that file's language
 *   kind      an enum gridci_kind
 *   preamble  source that comes before the file
 *   variant   what keeps cases' entries from this file apart: their templates, which take time,
 *             and their launchers and variables, which some back ends lack
 */
const struct value *variant_describe(struct arena *arena, const struct test_case *test_case);
