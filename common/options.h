/* The options of options.inc, as the library and the command both read them.
 *
 * This runs inside the user's process, possibly before main: it uses libc only, allocates nothing,
 * keeps no state and needs little stack. */
#ifndef CUDACHECK_COMMON_OPTIONS_H
#define CUDACHECK_COMMON_OPTIONS_H

#include <limits.h>
#include <stdbool.h>

#include "common/sizes.h"

enum {
    OPTION_UNSET = -1,
    PATTERN_SIZE = 16384
};
enum {
    MODE_FAST,
    MODE_GUARD,
    MODE_DEEP
};
enum {
    DEEP_CHECK_BOUNDS = 1,
    DEEP_CHECK_UNINIT = 2,
    DEEP_CHECK_RACES = 4
};
enum {
    FENCE_AFTER,
    FENCE_BEFORE,
    FENCE_TIGHT
};
enum {
    DUMP_AUTO,
    DUMP_ON,
    DUMP_OFF
};
enum {
    ON_ERROR_CONTINUE,
    ON_ERROR_EXIT,
    ON_ERROR_ABORT,
    ON_ERROR_TRAP,
    ON_ERROR_WAIT
};
enum {
    FORMAT_TEXT,
    FORMAT_JSON
};

typedef struct {
#define OPTION_BOOLEAN(field, ...) bool field;
#define OPTION_NUMBER(field, ...) int field;
#define OPTION_CHOICE(field, ...) int field;
#define OPTION_LIST(field, ...) int field;
#define OPTION_PATH(field, ...) char field[PATH_MAX];
#define OPTION_SIZES(field, ...) Sizes field;
#define OPTION_PATTERN(field, ...) char field[PATTERN_SIZE];
#define OPTION_BOOLEAN_OR_FOLDER(field, ...) char field[PATH_MAX]; /* on is ".", off is empty */
#include "common/options.inc"
#undef OPTION_BOOLEAN
#undef OPTION_NUMBER
#undef OPTION_CHOICE
#undef OPTION_LIST
#undef OPTION_PATH
#undef OPTION_SIZES
#undef OPTION_PATTERN
#undef OPTION_BOOLEAN_OR_FOLDER
} Options;

#endif
