#pragma once

#define GRIDCI_VERSION "0.1.0"
