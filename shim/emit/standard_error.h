/* Writes to descriptor 2, unless a file of the program's has merely been given that number. */
#ifndef CUDACHECK_SHIM_EMIT_STANDARD_ERROR_H
#define CUDACHECK_SHIM_EMIT_STANDARD_ERROR_H

#include <stddef.h>

/* Call once, before the program has run. */
void standard_error_note(void);

/* As whole_write, so one thread at a time. */
void standard_error_write(const char *bytes, size_t size);

#endif
