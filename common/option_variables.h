/* Reads the options from the environment. */
#ifndef CUDACHECK_COMMON_OPTION_VARIABLES_H
#define CUDACHECK_COMMON_OPTION_VARIABLES_H

#include "common/option_value.h"

/* Applies each CUDACHECK_* entry of `environment`. A wrong value or an unknown name changes nothing
 * and sends `complain` one line that names it and any near right one. Returns how many did. */
int options_read_environment(Options *options, char *const *environment, LineSink *complain,
                             void *context);

#endif
