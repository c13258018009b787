/* Tells the builds of a binary apart when it has no build id. */
#ifndef CUDACHECK_COMMON_FILE_STAMP_H
#define CUDACHECK_COMMON_FILE_STAMP_H

#include "common/phrase.h"

#include <stdint.h>
#include <sys/stat.h>

/* The size and the time of the last change, which are the same on every host that mounts it. */
static inline Phrase file_stamp(const struct stat *status) {
    return phrase("%jd-%jd.%09ld", (intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec,
                  status->st_mtim.tv_nsec);
}

#endif
