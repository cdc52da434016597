/* GoogleTest's JSON report, from its XML one. */
#pragma once

#include "base/data/value.h"
#include "base/data/xml.h"

const struct value *gtest_json(struct arena *arena, const struct xml_element *root);
