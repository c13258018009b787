/* Small questions about text, where NULL matches nothing, and its safe way to a terminal. */
#ifndef CUDACHECK_REPORT_TEXT_H
#define CUDACHECK_REPORT_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define DECIMAL_DIGITS "0123456789"
#define HEX_DIGITS DECIMAL_DIGITS "abcdefABCDEF"

bool text_equals(const char *text, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_is_hex(const char *text);

/* Each list ends with NULL. */
bool text_starts_with_any(const char *text, const char *const *prefixes);
bool text_contains_any(const char *text, const char *const *parts);

/* What follows the last slash. */
const char *text_file_name(const char *path);

/* Writes `text`, with \xNN for each byte that is not UTF-8 or that a terminal would act on. Tabs
 * stay. */
void text_write(FILE *out, const char *text);

/* The same, ending in "..." when there are more than `most` characters. */
void text_write_at_most(FILE *out, const char *text, size_t most);

/* For output that other programs read: exact bytes, but on a terminal as text_write, line by line.
 */
void text_write_data(FILE *out, const char *bytes, size_t size);

/* "1 log", "10,000 logs". */
void text_write_count(FILE *out, long long count, const char *one, const char *many);

/* ", at 2025-01-31 23:59:59 UTC"; nothing when `seconds` since 1970 is not a likely date. */
void text_write_time(FILE *out, double seconds);

#endif
