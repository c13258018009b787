#include "shim/api/api.h"

#include "shim/base/unsanitized.h"

#include <stddef.h>
#include <string.h>

#define END                                                                                        \
    { 0 }
#define M(name, kind, size, place, type)                                                           \
    { name, type, API_##kind, size, place }
#define DECLARE(name) static const ApiType type_##name;
#define ENUM(name, ...)                                                                            \
    __attribute__((unused)) static const ApiType type_##name = {                                   \
        .constants = (const ApiConstant[]){__VA_ARGS__}};
#define STRUCT(name, ...)                                                                          \
    __attribute__((unused)) static const ApiType type_##name = {                                   \
        .fields = (const ApiMember[]){__VA_ARGS__}};
#define FUNCTION(name, layer, since, stack_words, ...)                                             \
    {name, (const ApiMember[]){__VA_ARGS__}, LAYER_##layer, since, stack_words},

#include "shim/api/types.inc"

/* Sorted by name, then by version. */
static const ApiFunction FUNCTIONS[] = {
#include "shim/api/functions.inc"
};

enum {
    FUNCTION_COUNT = sizeof FUNCTIONS / sizeof *FUNCTIONS
};

UNSANITIZED bool api_may_have(const char *name) {
    if (name[0] == '_' && name[1] == '_')
        name += 2;
    return name[0] == 'c' && name[1] == 'u';
}

const ApiFunction *api_function(const char *name, int major) {
    size_t low = 0;
    for (size_t high = FUNCTION_COUNT; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(FUNCTIONS[middle].name, name);
        if (order < 0 || (order == 0 && FUNCTIONS[middle].since <= major))
            low = middle + 1;
        else
            high = middle;
    }
    return low && strcmp(FUNCTIONS[low - 1].name, name) == 0 ? &FUNCTIONS[low - 1] : NULL;
}

const char *api_constant_name(const ApiType *type, uint32_t value) {
    for (const ApiConstant *constant = type->constants; constant->name; constant++)
        if (constant->value == value)
            return constant->name;
    return NULL;
}

const char *api_status_name(Layer layer, uint32_t status) {
    return api_constant_name(layer == LAYER_DRIVER ? &type_cudaError_enum : &type_cudaError,
                             status);
}
