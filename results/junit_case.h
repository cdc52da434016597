/* Reading one testcase of a JUnit file, and the parts that a testsuite may have too. */
#pragma once

#include "base/data/xml.h"
#include "results/cell.h"

/* `suite` is the name of the testsuite that it is in. */
struct test *junit_read_case(struct arena *arena, const struct xml_element *element,
                             const char *suite);

bool junit_is_failure(const struct xml_element *element);

/* `output` is the element whose children hold the log. */
struct attempt junit_read_failure(struct arena *arena, const struct xml_element *failure,
                                  const struct xml_element *output);

double junit_seconds(const struct xml_element *element);

/* NULL if the text is blank. */
const char *junit_first_line(struct arena *arena, const char *text);
