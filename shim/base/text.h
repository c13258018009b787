/* A string that grows. Start from `Text text = {0}`. When memory runs out, `failed` is set and
 * stays set, so that the user checks once at the end. */
#ifndef CUDACHECK_SHIM_BASE_TEXT_H
#define CUDACHECK_SHIM_BASE_TEXT_H

#include "common/phrase.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t size);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);

/* Adds `string` with '?' for whatever a terminal would act on. */
void text_add_printable(Text *text, const char *string);

/* Never NULL. */
const char *text_string(const Text *text);

void text_release(Text *text);

bool starts_with(const char *string, const char *prefix);

/* The list ends with NULL. */
bool starts_with_any(const char *string, const char *const *prefixes);

#endif
