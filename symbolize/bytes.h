/* Reads little-endian data that cannot be trusted. A read past the end gives zeros and sets
 * `failed`, which stays set, so that a parser may check once after many reads. */
#ifndef CUDACHECK_SYMBOLIZE_BYTES_H
#define CUDACHECK_SYMBOLIZE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const unsigned char *data;
    size_t size;
    bool failed;
} Bytes;

Bytes bytes_from(Bytes bytes, uint64_t offset);
Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size);

/* These consume what they return. A number is 1 to 8 bytes wide. */
Bytes bytes_take(Bytes *bytes, uint64_t size);
uint64_t bytes_take_number(Bytes *bytes, size_t width);
uint64_t bytes_take_uleb128(Bytes *bytes);
int64_t bytes_take_sleb128(Bytes *bytes);
const char *bytes_take_string(Bytes *bytes); /* "" when it has no terminator */

/* Entry `index` of a table of numbers. */
uint64_t bytes_number_at(Bytes *table, uint64_t index, size_t width);

/* NULL unless a whole string, with its terminator, starts at `offset`. */
const char *bytes_string_at(Bytes bytes, uint64_t offset);

/* In lower case, for the caller to free. NULL when memory runs out. */
char *bytes_to_hex(Bytes bytes);

#endif
