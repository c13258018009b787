/* Finds which of many ranges, which may overlap, hold a number. Start from `Spans s = {0}`, add,
 * sort once, then search. */
#ifndef CUDACHECK_SYMBOLIZE_SPANS_H
#define CUDACHECK_SYMBOLIZE_SPANS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t start;
    uint64_t end; /* exclusive */
    uint64_t value;
    uint64_t reach; /* the highest end up to here, which tells a search when to stop */
} Span;

typedef struct {
    Span *items;
    size_t count;
    size_t capacity;
} Spans;

/* Ignores an empty range, and one for which there is no memory. */
void spans_add(Spans *spans, uint64_t start, uint64_t end, uint64_t value);
void spans_sort(Spans *spans);
void spans_free(Spans *spans);

/* The span that holds `point` and starts last; of equals, the shortest, then the one with the
 * lowest value. NULL when there is none. */
const Span *spans_find(const Spans *spans, uint64_t point);

/* The next span in that order. */
const Span *spans_find_next(const Spans *spans, uint64_t point, const Span *previous);

#endif
