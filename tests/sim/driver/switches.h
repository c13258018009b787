// The environment variables that change what is simulated. README.md lists them.
#pragma once

#include <stdbool.h>

// Aborts with a message when the value is not a number in the range.
long switch_number(const char *name, long fallback, long lowest, long highest);
bool switch_is(const char *name, const char *value);
