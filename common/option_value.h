/* Gives options their values. */
#ifndef CUDACHECK_COMMON_OPTION_VALUE_H
#define CUDACHECK_COMMON_OPTION_VALUE_H

#include "common/option_table.h"

void options_set_defaults(Options *options);

/* Stores `value`, which is trimmed and not empty. A wrong one changes nothing: the result is false,
 * and `problem` gets the option, the value and what would be right. */
bool option_set(Options *options, const Option *option, Word value, OptionSpelling spelling,
                Message *problem);

#endif
