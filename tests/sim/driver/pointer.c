// Describes the memory behind a pointer.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/device.h"

// A block of size 0 stands for memory that the driver does not know.
static CUresult describe(void *data, CUpointer_attribute attribute, const struct block *block,
                         CUdeviceptr address) {
    REQUIRE(data, "data cannot be NULL");
    CUmemorytype type = block_is_host(block) ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)data = (CUcontext)block->context;
        break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)data = block->size ? type : 0;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(CUdeviceptr *)data = block->size ? address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        *(CUdeviceptr *)data = (CUdeviceptr)block->bytes == block->address ? address : 0;
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)data = block->kind == BLOCK_MANAGED;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)data = block->size ? block->device : CU_DEVICE_INVALID;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(CUdeviceptr *)data = block->address;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)data = block->size;
        break;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
        *(bool *)data = block->size && block->kind == BLOCK_DEVICE;
        break;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        *(unsigned *)data = block->sync_memops;
        break;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        *(unsigned *)data =
            block->size && context_current() && block_is_open_to(block, context_current())
                ? CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE
                : CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
        break;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        *(const void **)data = block->kind == BLOCK_POOL ? block->source : NULL;
        break;
    case CU_POINTER_ATTRIBUTE_MAPPED:
        *(bool *)data = block->size != 0;
        break;
    default:
        return fail(CUDA_ERROR_NOT_SUPPORTED, "Pointer attribute %d is not simulated", attribute);
    }
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *data, CUpointer_attribute attribute, CUdeviceptr address) {
    ENTER(NEEDS_INIT);
    const struct block *block = block_containing(address);
    REQUIRE(block, "Pointer %#llx is in no allocation", address);
    return describe(data, attribute, block, address);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **data,
                                CUdeviceptr address) {
    ENTER(NEEDS_INIT);
    REQUIRE(attributes && data, "attributes and data cannot be NULL");
    static const struct block unknown;
    const struct block *block = block_containing(address);
    for (unsigned i = 0; i < count; i++)
        TRY(describe(data[i], attributes[i], block ? block : &unknown, address));
    return CUDA_SUCCESS;
}

CUresult cuPointerSetAttribute(const void *value, CUpointer_attribute attribute,
                               CUdeviceptr address) {
    ENTER(NEEDS_INIT);
    REQUIRE(value && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, "Bad attribute %d", attribute);
    struct block *block = block_containing(address);
    REQUIRE(block, "Pointer %#llx is in no allocation", address);
    if (block->kind == BLOCK_MAPPED)
        return fail(CUDA_ERROR_NOT_SUPPORTED, "Pointer %#llx is mapped memory", address);
    block->sync_memops = *(const bool *)value;
    return CUDA_SUCCESS;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
                        CUdeviceptr address) {
    ENTER(NEEDS_INIT);
    REQUIRE(flags && location, "flags and location cannot be NULL");
    TRY(device_check(location->id));
    const struct block *block = block_containing(address);
    REQUIRE(block && block->kind == BLOCK_MAPPED, "Pointer %#llx is not mapped", address);
    bool is_open = block_is_open_to(block, &(struct context){.device = location->id});
    *flags = is_open ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
    return CUDA_SUCCESS;
}
