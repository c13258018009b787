/* Reads memory that may not be there, without a signal. Each read is a system call. */
#ifndef CUDACHECK_SHIM_BASE_PEEK_H
#define CUDACHECK_SHIM_BASE_PEEK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `size` is at most 4,096. */
bool peek(void *copy, uint64_t address, size_t size);

/* Copies as much of the string as fits, terminated. False when it cannot be read. */
bool peek_string(char *copy, size_t capacity, uint64_t address);

bool host_can_read(uint64_t address);

#endif
