/* Lets a test play the driver, in one context. The functions that it leaves out succeed. */
#ifndef CUDACHECK_TESTS_UNIT_PLAYED_DRIVER_H
#define CUDACHECK_TESTS_UNIT_PLAYED_DRIVER_H

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "tests/unit/unit.h"

enum {
    CONTEXT = 0x1000
};

typedef struct {
    const char *name;
    void *function;
} Played;

static const Played *played;

static uint32_t succeed(void) {
    return STATUS_SUCCESS;
}

static uint32_t get_context(uint64_t *context) {
    *context = CONTEXT;
    return STATUS_SUCCESS;
}

/* These three take the place of the library's own. */
void *dynamic_function(const Dynamic *dynamic, const char *name) {
    (void)dynamic;
    for (const Played *each = played; each->name; each++)
        if (strcmp(name, each->name) == 0)
            return each->function;
    return strcmp(name, "cuCtxGetCurrent") == 0 ? (void *)get_context : (void *)succeed;
}

bool dynamic_read(Dynamic *dynamic, const Module *module) {
    *dynamic = (Dynamic){.module = module};
    return false;
}

const char *dynamic_next_needed(const Dynamic *dynamic, size_t *cursor) {
    (void)dynamic;
    ++*cursor;
    return NULL;
}

/* The list must last, and ends with zeros. */
static void play_driver(const Played *functions) {
    static Module module = {.loaded = true};
    played = functions;
    driver_attach(&(Dynamic){.module = &module});
}

#endif
