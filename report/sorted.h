/* Sorts JSON values, which jansson does not. */
#ifndef CUDACHECK_REPORT_SORTED_H
#define CUDACHECK_REPORT_SORTED_H

#include <jansson.h>

typedef int Comparison(const json_t *value, const json_t *other);

/* A new list of the array's items, or of the object's values. Equal ones keep their order. */
json_t *sorted_items(const json_t *array, Comparison *compare);
json_t *sorted_values(const json_t *object, Comparison *compare);

#endif
