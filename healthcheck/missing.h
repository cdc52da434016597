/* Cards that never came up, which no driver counts. */
#pragma once

#include "healthcheck/device_check.h"

/* Warns of each card on the PCI bus that the driver omits, though it lists others of that model. */
void missing_check_bus(struct device_check *checker);
