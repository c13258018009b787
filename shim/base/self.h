/* Finds the files that are installed along with the library. */
#ifndef CUDACHECK_SHIM_BASE_SELF_H
#define CUDACHECK_SHIM_BASE_SELF_H

#include "shim/base/text.h"

/* Call with no lock held, before the first use below. */
void self_locate(void);

/* The path of `name` within the folder that really holds the library, links resolved. It has
 * `failed` set when there is no such file, or another user has planted it. */
Text self_path_to(const char *name);

#endif
