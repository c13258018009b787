/* Takes turns at a file that many processes add to. */
#ifndef CUDACHECK_REPORT_FILE_LOCK_H
#define CUDACHECK_REPORT_FILE_LOCK_H

#include <stdbool.h>

/* Waits for an exclusive flock. False, with errno set, where the file system has none. */
bool file_lock(int file);

#endif
