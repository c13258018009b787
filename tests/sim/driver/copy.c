// The many forms of copy and memset.
#include "tests/sim/driver/block.h"
#include "tests/sim/driver/work.h"

static bool uses_pageable_memory(const struct transfer *transfer) {
    return !block_containing(transfer->to.address) ||
           (!transfer->element_size && !block_containing(transfer->from.address));
}

static CUresult check_access(CUdeviceptr address) {
    const struct block *block = block_containing(address);
    REQUIRE(!block || block->kind != BLOCK_MAPPED || block_is_open_to(block, context_current()),
            "The current device has no access to %#llx", address);
    return CUDA_SUCCESS;
}

static CUresult enqueue(struct transfer transfer, CUstream handle) {
    CUstream stream;
    TRY(stream_for_work(handle, &stream));
    // The real driver does not check a captured memset on graph memory.
    const struct block *block = block_containing(transfer.to.address);
    if (!(stream->capture && transfer.element_size && block && block->kind == BLOCK_GRAPH))
        TRY(transfer_check(&transfer));
    if (!transfer.between_peers && transfer.width)
        TRY(check_access(transfer.to.address) ?: check_access(transfer.from.address));
    uint64_t ticket =
        work_submit(&(struct node){.type = NODE_TRANSFER, .transfer = transfer}, stream);
    if (uses_pageable_memory(&transfer))
        work_wait((struct selection){.ticket = ticket});
    return CUDA_SUCCESS;
}

static CUresult run_and_wait(struct transfer transfer) {
    TRY(enqueue(transfer, NULL));
    CUstream stream;
    TRY(stream_for_work(NULL, &stream));
    return stream_finish(stream);
}

static struct side device(CUdeviceptr address) {
    return (struct side){.address = address, .on_device = true};
}

static struct side anywhere(CUdeviceptr address) {
    return (struct side){.address = address};
}

static struct side host(const void *pointer) {
    return anywhere((CUdeviceptr)pointer);
}

static struct transfer linear(struct side to, struct side from, size_t size) {
    return (struct transfer){.to = to, .from = from, .width = size, .height = 1, .depth = 1};
}

static struct transfer across(CUdeviceptr to, CUdeviceptr from, size_t size) {
    struct transfer transfer = linear(device(to), device(from), size);
    transfer.between_peers = true;
    return transfer;
}

static struct side pitched(CUmemorytype type, const void *pointer, CUdeviceptr address,
                           size_t offset, size_t pitch, size_t height) {
    CUdeviceptr base = type == CU_MEMORYTYPE_HOST ? (CUdeviceptr)pointer : address;
    return (struct side){base ? base + offset : 0, type == CU_MEMORYTYPE_DEVICE, pitch,
                         pitch * height};
}

// The 2D and 3D descriptions name their members alike.
#define PITCHED(copy, end, z, height)                                                              \
    pitched((copy)->end##MemoryType, (copy)->end##Host, (copy)->end##Device,                       \
            ((z) * (height) + (copy)->end##Y) * (copy)->end##Pitch + (copy)->end##XInBytes,        \
            (copy)->end##Pitch, height)

static struct transfer planar(const CUDA_MEMCPY2D *copy) {
    return (struct transfer){.to = PITCHED(copy, dst, 0, copy->Height),
                             .from = PITCHED(copy, src, 0, copy->Height),
                             .width = copy->WidthInBytes,
                             .height = copy->Height,
                             .depth = 1};
}

static struct transfer cubic(const CUDA_MEMCPY3D *copy) {
    return (struct transfer){.to = PITCHED(copy, dst, copy->dstZ, copy->dstHeight),
                             .from = PITCHED(copy, src, copy->srcZ, copy->srcHeight),
                             .width = copy->WidthInBytes,
                             .height = copy->Height,
                             .depth = copy->Depth};
}

static struct transfer filling(CUdeviceptr to, size_t pitch, unsigned value, size_t element_size,
                               size_t count, size_t height) {
    return (struct transfer){.to = {.address = to, .on_device = true, .pitch = pitch},
                             .width = count * element_size,
                             .height = height,
                             .depth = 1,
                             .element_size = element_size,
                             .value = value};
}

#define UNPACK(...) __VA_ARGS__

// Defines the blocking and the asynchronous entry points for one shape of transfer.
#define FORMS(name, async_name, parameters, arguments, transfer)                                   \
    BOTH_FORMS(name, _ptds, parameters, arguments) {                                               \
        return run_and_wait(transfer);                                                             \
    }                                                                                              \
    BOTH_FORMS(async_name, _ptsz, (UNPACK parameters, CUstream stream),                            \
               (UNPACK arguments, stream)) {                                                       \
        return enqueue(transfer, stream);                                                          \
    }

// clang-format off
FORMS(cuMemcpy, cuMemcpyAsync, (CUdeviceptr to, CUdeviceptr from, size_t size),
      (to, from, size), linear(anywhere(to), anywhere(from), size))
FORMS(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t size),
      (to, from, size), linear(device(to), host(from), size))
FORMS(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t size),
      (to, from, size), linear(host(to), device(from), size))
FORMS(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, (CUdeviceptr to, CUdeviceptr from, size_t size),
      (to, from, size), linear(device(to), device(from), size))
FORMS(cuMemcpyPeer, cuMemcpyPeerAsync,
      (CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context, size_t size),
      (to, to_context, from, from_context, size), across(to, from, size))
FORMS(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *copy), (copy), planar(copy))
FORMS(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, (const CUDA_MEMCPY3D *copy), (copy), cubic(copy))

#define MEMSET_FORMS(bits, type)                                                                   \
    FORMS(cuMemsetD##bits##_v2, cuMemsetD##bits##Async,                                            \
          (CUdeviceptr to, type value, size_t count),                                              \
          (to, value, count), filling(to, 0, value, sizeof value, count, 1))                       \
    FORMS(cuMemsetD2D##bits##_v2, cuMemsetD2D##bits##Async,                                        \
          (CUdeviceptr to, size_t pitch, type value, size_t count, size_t height),                 \
          (to, pitch, value, count, height), filling(to, pitch, value, sizeof value, count, height))

MEMSET_FORMS(8, unsigned char)
MEMSET_FORMS(16, unsigned short)
MEMSET_FORMS(32, unsigned)

BOTH_FORMS(cuMemcpy2DUnaligned_v2, _ptds, (const CUDA_MEMCPY2D *copy), (copy)) {
    return run_and_wait(planar(copy));
}
// clang-format on
