/* Finds the file that describes a module: one that the user offered, or the module itself. */
#ifndef CUDACHECK_REPORT_BINARIES_H
#define CUDACHECK_REPORT_BINARIES_H

#include <jansson.h>
#include <stdbool.h>

#include "symbolize/symbolize.h"

typedef struct Binaries Binaries;

Binaries *binaries_create(void);
void binaries_destroy(Binaries *binaries);

/* Prefers the file at `path`, which is borrowed, for modules with its build id, and for modules
 * with none whose name it bears ("app" or "app.debug" for "app"). False when it is not ELF. */
bool binaries_offer(Binaries *binaries, const char *path);

/* The path of the offer at `index` among those that no module has matched; NULL past the last. */
const char *binaries_unused_offer(const Binaries *binaries, size_t index);

/* NULL when the module's file is gone or is another build. */
Binary *binaries_find(Binaries *binaries, const json_t *module);

#endif
