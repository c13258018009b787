// Where a kernel's parameters lie in its block of arguments.
#pragma once

#include "tests/sim/driver/image.h"

enum {
    MAX_PARAMETERS = 256
};

struct parameters {
    bool known; // not so for compressed code
    size_t count;
    size_t size; // of them all
    struct parameter {
        unsigned offset, size;
    } each[MAX_PARAMETERS];
};

void parameters_read(struct parameters *parameters, const struct image *image, const char *kernel);
