/* The binaries that are or were loaded. A Module lasts for ever, so that a stack can be explained
 * after its library was closed. */
#ifndef CUDACHECK_SHIM_BASE_MODULES_H
#define CUDACHECK_SHIM_BASE_MODULES_H

#include "shim/base/origin.h"

#include <elf.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MODULE_LIMIT = 65535
};

typedef struct {
    unsigned number; /* from 1 */
    const char *path;
    char build_id[129]; /* in hex; empty when there is none */
    const char *stamp;  /* of its file as it was loaded, only when there is no build id */
    Origin origin;
    bool is_main;
    uint64_t bias; /* what loading added to the file's addresses */
    uint64_t start, end;
    const Elf64_Phdr *segments; /* readable only while it is loaded */
    size_t segment_count;
    atomic_bool loaded;
    atomic_bool attached; /* its calls to CUDA have been redirected */
    atomic_bool stripped; /* it could hold a static runtime, and has no symbol table */
    atomic_bool unwound;  /* it has been on a recorded stack */
} Module;

/* Catches up with the loader; cheap when nothing has changed. Call with no lock held. */
void modules_refresh(void);

/* These answer as of the last refresh, with NULL for none. */
Module *module_containing(uint64_t address);
Module *module_numbered(unsigned number);
void modules_containing(const uint64_t *addresses, Module **modules, size_t count);

/* Lets `test` read a module that another thread may be loading or closing; false if it is gone.
 * `test` takes no lock and calls nothing in the loader. */
bool module_passes(const Module *module, bool (*test)(const Module *module));

/* Whether a module that was on a recorded stack has since been unloaded. */
bool modules_lost_unwound_code(void);

/* The first segment of this type, or NULL. */
const Elf64_Phdr *module_segment(const Module *module, uint32_t type);

/* The loaded segment that holds `address`, or NULL. */
const Elf64_Phdr *module_segment_at(const Module *module, uint64_t address);

#endif
