#include "shim/device/redzones/padding_queries.h"

#include "shim/api/pointer_abi.h"
#include "shim/device/redzones/padding.h"
#include "shim/device/redzones/padding_size.h"

#include <string.h>

/* Below any address that can be mapped. */
enum {
    UNKNOWN_ADDRESS = 512
};

static void replace(void *place, uint64_t found, uint64_t wanted) {
    if (place && memcmp(place, &found, sizeof found) == 0)
        memcpy(place, &wanted, sizeof wanted);
}

static void replace_attribute(const Call *call, uint32_t attribute, uint64_t found,
                              uint64_t wanted) {
    const uint64_t *words = call->registers;
    if (call_is_named(call, "cuPointerGetAttribute") && (uint32_t)words[1] == attribute)
        replace((void *)words[0], found, wanted);
    if (!call_is_named(call, "cuPointerGetAttributes"))
        return;
    for (uint32_t i = 0; i < (uint32_t)words[0]; i++)
        if (((const uint32_t *)words[1])[i] == attribute)
            replace(((void **)words[2])[i], found, wanted);
}

/* An importer takes the size from the handle, whose layout is not public. A word is taken for the
 * size only if no other is like it, and it cannot be that of the granules around the block. */
static void unpad_handle(char *handle, uint64_t padded, uint64_t size) {
    char *place = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < IPC_HANDLE_WORDS; i++)
        if (memcmp(handle + i * sizeof padded, &padded, sizeof padded) == 0) {
            place = handle + i * sizeof padded;
            matches++;
        }
    if (matches == 1 && padded % PACKING_GRANULE)
        replace(place, padded, size);
}

static void unpad_answer(const Call *call, uint64_t padded, uint64_t size) {
    if (call_is_named(call, "cuMemGetAddressRange_v2"))
        replace((void *)call->registers[1], padded, size);
    else if (call_is_named(call, "cuIpcGetMemHandle"))
        unpad_handle((char *)call->registers[0], padded, size);
    else
        replace_attribute(call, ATTRIBUTE_RANGE_SIZE, padded, size);
}

static uint32_t query_unknown(Call *call, Forward *forward, uint64_t address) {
    uint32_t status = forward_with(call, forward, ROLE_POINTER, UNKNOWN_ADDRESS);
    if (status == STATUS_SUCCESS) {
        replace_attribute(call, ATTRIBUTE_DEVICE_POINTER, UNKNOWN_ADDRESS, address);
        replace_attribute(call, ATTRIBUTE_HOST_POINTER, UNKNOWN_ADDRESS, address);
    }
    return status;
}

uint32_t padding_query(Call *call, Forward *forward) {
    uint64_t address = call_get(call, ROLE_POINTER);
    Allocation block;
    uint32_t padding = padding_at(address, &block);
    if (padding && address - block.base >= block.size)
        return query_unknown(call, forward, address);
    uint32_t status = forward(call);
    if (padding && status == STATUS_SUCCESS)
        unpad_answer(call, block.size + padding, block.size);
    return status;
}
