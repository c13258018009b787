/* Tells which text may reach a terminal. Allocates nothing and ignores the locale. */
#ifndef CUDACHECK_COMMON_PRINTABLE_H
#define CUDACHECK_COMMON_PRINTABLE_H

#include <stddef.h>
#include <stdint.h>

/* Decodes the UTF-8 character that starts `text`, of which `size` bytes may be read. Returns its
 * length, or 0 when the bytes are not valid UTF-8. */
size_t utf8_decode(const char *text, size_t size, uint32_t *character);

/* The length of the first character; 0 when it is invalid, a control code, a line separator or a
 * change of writing direction. */
size_t printable_length(const char *text, size_t size);

#endif
