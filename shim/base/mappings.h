/* Reads a process's list of mapped files from /proc. */
#ifndef CUDACHECK_SHIM_BASE_MAPPINGS_H
#define CUDACHECK_SHIM_BASE_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The absolute path of the file mapped at `address` in this process, as a lasting string; NULL
 * when there is none or /proc cannot be read. */
const char *mapped_file_at(uint64_t address);

/* Whether `process` has mapped a file whose path holds `part`. */
bool process_maps_file(pid_t process, const char *part);

#endif
