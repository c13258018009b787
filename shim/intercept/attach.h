/* Gets in front of each module's CUDA calls when it is loaded, before its constructors run. */
#ifndef CUDACHECK_SHIM_INTERCEPT_ATTACH_H
#define CUDACHECK_SHIM_INTERCEPT_ATTACH_H

#include <stdint.h>

/* For the module that holds `address`, which has just been loaded and relocated. */
void attach_loaded(uint64_t address);

/* The same for a module that is known to be loaded, in case it did not announce itself. */
void attach_if_missed(uint64_t address);

/* For all that is loaded. Once the program runs, this leaves alone a module that will announce
 * itself, since another thread may be in the middle of loading it. */
void attach_all(void);

#endif
