#include "common/sizes.h"

#include <string.h>

/* In threes, each 1,024 times the last. */
static const char UNITS[] = "b|byte|bytes|k|kb|kib|m|mb|mib|g|gb|gib|t|tb|tib";

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool apply_unit(Word unit, uint64_t *size) {
    if (!unit.length)
        return true;
    int index = word_index_in_list(UNITS, unit);
    return index >= 0 && !__builtin_mul_overflow(*size, UINT64_C(1) << index / 3 * 10, size);
}

static bool parse_size(Word word, uint64_t *size) {
    size_t digits = 0;
    for (*size = 0; digits < word.length && is_digit(word.start[digits]); digits++)
        if (__builtin_mul_overflow(*size, 10, size) ||
            __builtin_add_overflow(*size, word.start[digits] - '0', size))
            return false;
    Word unit = word_trim((Word){word.start + digits, word.length - digits});
    return digits && !memchr(unit.start, '-', unit.length) && apply_unit(unit, size);
}

/* Takes what comes before `separator` off `rest`, whose start is NULL if there was none. */
static Word take_until(Word *rest, char separator) {
    const char *end = memchr(rest->start, separator, rest->length);
    Word first = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    *rest = end ? (Word){end + 1, rest->length - first.length - 1} : (Word){NULL, 0};
    return word_trim(first);
}

static bool parse_range(Word word, SizeRange *range) {
    Word lowest = take_until(&word, '-');
    Word highest = word.start ? word_trim(word) : lowest;
    *range = (SizeRange){0, UINT64_MAX};
    return (lowest.length || highest.length) &&
           (!lowest.length || parse_size(lowest, &range->lowest)) &&
           (!highest.length || parse_size(highest, &range->highest)) &&
           range->lowest <= range->highest;
}

/* Reports print 2,097,152, which would otherwise pass for three small sizes. */
static bool has_grouped_digits(Word list) {
    for (size_t comma = 1; comma + 3 < list.length; comma++) {
        const char *at = list.start + comma;
        size_t before = 0;
        size_t after = 0;
        while (*at == ',' && before < comma && is_digit(*(at - before - 1)))
            before++;
        while (before && comma + after + 1 < list.length && is_digit(at[after + 1]))
            after++;
        if (before <= 3 && after == 3)
            return true;
    }
    return false;
}

bool sizes_parse(Sizes *sizes, Word list, Message *problem) {
    Sizes parsed = {0};
    if (has_grouped_digits(list)) {
        message_add(problem, "write a size without commas, or put a space after the comma");
        return false;
    }
    while (list.start) {
        if (parsed.count == SIZE_RANGE_LIMIT) {
            message_add(problem, "a list holds at most ");
            message_add_number(problem, SIZE_RANGE_LIMIT);
            message_add(problem, " sizes or ranges");
            return false;
        }
        if (!parse_range(take_until(&list, ','), &parsed.ranges[parsed.count++])) {
            message_add(problem, "expected sizes in bytes or ranges, such as 4000,1M-2M,1G-");
            return false;
        }
    }
    *sizes = parsed;
    return true;
}

bool sizes_hold(const Sizes *sizes, uint64_t size) {
    for (size_t i = 0; i < sizes->count; i++)
        if (size >= sizes->ranges[i].lowest && size <= sizes->ranges[i].highest)
            return true;
    return false;
}
