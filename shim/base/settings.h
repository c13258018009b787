/* The options of this process, as its environment had them when the library started. */
#ifndef CUDACHECK_SHIM_BASE_SETTINGS_H
#define CUDACHECK_SHIM_BASE_SETTINGS_H

#include "common/options.h"

#include <stdint.h>

/* Call once, before any other thread can ask. A set-uid program keeps the defaults. */
void settings_load(void);

const Options *settings(void);

/* One line for each variable that was wrong, each ending in a newline. */
const char *settings_complaints(void);

/* In microseconds since 1970. */
uint64_t settings_start_time(void);

/* The folder that the process started in; empty when unknown. */
const char *settings_directory(void);

#endif
