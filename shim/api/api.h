/* What the toolkit's headers say about each CUDA function: its parameters, where they are passed
 * and how to read them. The data is generated, in functions.inc and types.inc. */
#ifndef CUDACHECK_SHIM_API_API_H
#define CUDACHECK_SHIM_API_API_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    LAYER_DRIVER,
    LAYER_RUNTIME
} Layer;

typedef enum {
    API_ADDRESS, /* may point to device memory */
    API_POINTER,
    API_STRING,
    API_STREAM,
    API_EVENT,
    API_STREAM_OUT,
    API_EVENT_OUT,
    API_STRUCT,
    API_STRUCT_POINTER,
    API_ENUM,
    API_FLOAT,
    API_SIGNED,
    API_UNSIGNED,
} ApiKind;

typedef struct ApiType ApiType;

/* Lists of these end with a NULL name. */
typedef struct {
    const char *name;
    const ApiType *type; /* of an enum or a struct */
    uint16_t kind;
    uint16_t size;
    uint16_t place; /* a parameter's argument word, or a field's byte offset */
} ApiMember;

typedef struct {
    uint32_t value;
    const char *name;
} ApiConstant;

struct ApiType {
    const ApiMember *fields;
    const ApiConstant *constants;
};

typedef struct {
    const char *name;
    const ApiMember *parameters;
    uint8_t layer;
    uint8_t since; /* the first major version with this signature; 0 for the oldest */
    uint8_t stack_words;
} ApiFunction;

enum {
    API_NEWEST = 255
};

/* A first test that calls nothing in libc. */
bool api_may_have(const char *name);

/* The function as the runtime of this major version declares it; NULL when it is not known. */
const ApiFunction *api_function(const char *name, int major);

/* NULL when the value has no name. */
const char *api_constant_name(const ApiType *type, uint32_t value);
const char *api_status_name(Layer layer, uint32_t status);

#endif
