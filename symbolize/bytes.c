#include "symbolize/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Bytes bytes_slice(Bytes bytes, uint64_t offset, uint64_t size) {
    if (!bytes.data || bytes.failed || offset > bytes.size || size > bytes.size - offset)
        return (Bytes){.failed = true};
    return (Bytes){.data = bytes.data + offset, .size = size};
}

Bytes bytes_from(Bytes bytes, uint64_t offset) {
    return bytes_slice(bytes, offset, bytes.size - offset);
}

Bytes bytes_take(Bytes *bytes, uint64_t size) {
    Bytes taken = bytes_slice(*bytes, 0, size);
    *bytes = bytes_from(*bytes, size);
    return taken;
}

uint64_t bytes_take_number(Bytes *bytes, size_t width) {
    if (!bytes->data || bytes->failed || width > bytes->size) {
        *bytes = (Bytes){.failed = true};
        return 0;
    }
    uint64_t number = 0;
    for (size_t i = width; i > 0; i--)
        number = number << 8 | bytes->data[i - 1];
    bytes->data += width;
    bytes->size -= width;
    return number;
}

uint64_t bytes_take_uleb128(Bytes *bytes) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = bytes_take_number(bytes, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    *bytes = (Bytes){.failed = true};
    return 0;
}

int64_t bytes_take_sleb128(Bytes *bytes) {
    size_t size = bytes->size;
    uint64_t number = bytes_take_uleb128(bytes);
    size_t bits = 7 * (size - bytes->size);
    if (number && bits < 64 && number >> (bits - 1))
        number |= UINT64_MAX << bits;
    return (int64_t)number;
}

const char *bytes_take_string(Bytes *bytes) {
    const char *string = bytes_string_at(*bytes, 0);
    bytes_take(bytes, string ? strlen(string) + 1 : UINT64_MAX);
    return string ? string : "";
}

uint64_t bytes_number_at(Bytes *table, uint64_t index, size_t width) {
    if (index >= table->size / width) {
        *table = (Bytes){.failed = true};
        return 0;
    }
    Bytes entry = bytes_from(*table, index * width);
    return bytes_take_number(&entry, width);
}

const char *bytes_string_at(Bytes bytes, uint64_t offset) {
    Bytes rest = bytes_from(bytes, offset);
    return rest.size && memchr(rest.data, 0, rest.size) ? (const char *)rest.data : NULL;
}

char *bytes_to_hex(Bytes bytes) {
    char *hex = calloc(2 * bytes.size + 1, 1);
    for (size_t i = 0; hex && i < bytes.size; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes.data[i]);
    return hex;
}
