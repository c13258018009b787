#include "symbolize/spans.h"

#include "symbolize/array.h"

#include <stdlib.h>

void spans_add(Spans *spans, uint64_t start, uint64_t end, uint64_t value) {
    if (start >= end)
        return;
    spans->items =
        array_with_room(spans->items, spans->count, &spans->capacity, sizeof *spans->items);
    if (spans->count < spans->capacity)
        spans->items[spans->count++] = (Span){.start = start, .end = end, .value = value};
}

/* A search walks backwards, so the span that it should prefer comes last. */
static int compare_spans(const void *left, const void *right) {
    const Span *a = left;
    const Span *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->value < b->value) - (a->value > b->value);
}

void spans_sort(Spans *spans) {
    if (!spans->count)
        return;
    qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
    uint64_t reach = 0;
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].end > reach)
            reach = spans->items[i].end;
        spans->items[i].reach = reach;
    }
}

void spans_free(Spans *spans) {
    free(spans->items);
    *spans = (Spans){0};
}

static const Span *find_before(const Spans *spans, uint64_t point, size_t limit) {
    for (size_t i = limit; i > 0 && spans->items[i - 1].reach > point; i--)
        if (spans->items[i - 1].end > point)
            return &spans->items[i - 1];
    return NULL;
}

const Span *spans_find(const Spans *spans, uint64_t point) {
    size_t low = 0;
    size_t high = spans->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (spans->items[middle].start <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return find_before(spans, point, low);
}

const Span *spans_find_next(const Spans *spans, uint64_t point, const Span *previous) {
    return find_before(spans, point, (size_t)(previous - spans->items));
}
