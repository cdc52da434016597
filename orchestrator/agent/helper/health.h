/* The helper tasks that use devices. helper.h describes their replies. */
#pragma once

#include "base/data/value.h"
#include "base/error.h"

const struct value *helper_health_check(struct arena *arena, const struct value *request,
                                        struct error *error);
const struct value *helper_health_watch(struct arena *arena, const struct value *request,
                                        struct error *error);
