#include "tests/sim/driver/switches.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long switch_number(const char *name, long fallback, long lowest, long highest) {
    const char *text = getenv(name);
    if (!text)
        return fallback;
    char *end;
    long value = strtol(text, &end, 10);
    if (end == text || *end || value < lowest || value > highest) {
        fprintf(stderr, "%s must be a number from %ld to %ld\n", name, lowest, highest);
        abort();
    }
    return value;
}

bool switch_is(const char *name, const char *value) {
    const char *text = getenv(name);
    return text && strcmp(text, value) == 0;
}
