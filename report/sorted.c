#include "report/sorted.h"

#include <stdbool.h>

/* A merge sort of `values[from]` up to `values[to]`. */
static json_t *sorted_part(const json_t *values, size_t from, size_t to, Comparison *compare) {
    json_t *sorted = json_array();
    if (to - from == 1)
        json_array_append(sorted, json_array_get(values, from));
    if (to - from <= 1)
        return sorted;
    json_t *left = sorted_part(values, from, from + (to - from) / 2, compare);
    json_t *right = sorted_part(values, from + (to - from) / 2, to, compare);
    for (size_t i = 0, j = 0; i + j < to - from;) {
        json_t *a = json_array_get(left, i);
        json_t *b = json_array_get(right, j);
        bool takes_left = a && (!b || compare(a, b) <= 0);
        json_array_append(sorted, takes_left ? a : b);
        i += takes_left;
        j += !takes_left;
    }
    json_decref(left);
    json_decref(right);
    return sorted;
}

json_t *sorted_items(const json_t *array, Comparison *compare) {
    return sorted_part(array, 0, json_array_size(array), compare);
}

json_t *sorted_values(const json_t *object, Comparison *compare) {
    json_t *values = json_array();
    json_t *iterable = (json_t *)object;
    for (void *at = json_object_iter(iterable); at; at = json_object_iter_next(iterable, at))
        json_array_append(values, json_object_iter_value(at));
    json_t *sorted = sorted_items(values, compare);
    json_decref(values);
    return sorted;
}
