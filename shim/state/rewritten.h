/* The modules and libraries that were loaded in rewritten form. Thread-safe. A record never
 * changes, and outlives its code, since a report may come later. */
#ifndef CUDACHECK_SHIM_STATE_REWRITTEN_H
#define CUDACHECK_SHIM_STATE_REWRITTEN_H

#include "common/spelling.h"
#include "shim/state/contexts.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t number; /* from 1, in the order of loading */
    uint64_t code;
    bool is_library;
    uint64_t context; /* of a module; a library has an instance in each */
    const char *sections;
    size_t sections_size;
} Rewritten;

uint32_t rewritten_count(void);
const Rewritten *rewritten_by_number(uint32_t number);

/* Knows only code that is still loaded, and gives NULL for what runs as it was. */
const Rewritten *rewritten_of_kernel(uint64_t handle);

bool rewritten_has_kernel(const Rewritten *module, const char *symbol);

/* Whether the kernel has a check: "bounds", "uninit" or "races". */
bool rewritten_checks(const Rewritten *module, const char *symbol, const char *check);

/* What a pass wrote under that name; NULL when it wrote nothing. Not terminated. */
const char *rewritten_section(const Rewritten *module, const char *name, size_t *size);

/* A variable of the instance in the current context, which this may make the driver load. */
bool rewritten_variable(const Rewritten *module, const char *name, uint64_t *address,
                        uint64_t *size);

/* What the original of a kernel has. 0 when that is not known. */
unsigned rewritten_native_registers(const Rewritten *module, const char *symbol);
unsigned rewritten_native_target(const Rewritten *module);

/* Why the kernel goes without that check, in words that follow "because"; NULL at its start when
 * the rewriter has given no reason. */
Word rewritten_left_out(const Rewritten *module, const char *symbol, const char *check);

/* Why a kernel runs as it was, in the same words, which last. */
const char *rewritten_refusal(uint64_t handle);

/* For code that has just been loaded: a library when `context` is 0. The first copies `sections`,
 * and fails when memory has run out. */
bool rewritten_add(uint64_t code, uint64_t context, Word sections);
void rewritten_add_refusal(uint64_t code, uint64_t context, const char *reason);

void rewritten_unload(uint64_t code);
void rewritten_reset(const Teardown *teardown);

#endif
