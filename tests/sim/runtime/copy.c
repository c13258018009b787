// Copies and memsets: the runtime's own checks, and the choice of the driver's function.
#include "tests/sim/runtime/call.h"
#include "tests/sim/runtime/device.h"
#include "tests/sim/runtime/registry.h"

// Stands in place of a stream for the blocking forms.
#define BLOCKING ((cudaStream_t)-1)

#define SUBMIT(blocking_form, async_form, stream, ...)                                             \
    (int)((stream) == BLOCKING ? cu->blocking_form(__VA_ARGS__)                                    \
                               : cu->async_form(__VA_ARGS__, stream))

static const struct {
    CUmemorytype from, to;
} directions[] = {
    [cudaMemcpyHostToHost] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_HOST},
    [cudaMemcpyHostToDevice] = {CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE},
    [cudaMemcpyDeviceToHost] = {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST},
    [cudaMemcpyDeviceToDevice] = {CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE},
    [cudaMemcpyDefault] = {CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED},
};

static int check_kind(bool valid) {
    return valid ? cudaSuccess : refuse(cudaErrorInvalidMemcpyDirection, "Invalid copy kind");
}

static int check_pitches(size_t to_pitch, size_t from_pitch, size_t width, bool many_rows) {
    if (many_rows && (to_pitch < width || from_pitch < width))
        return refuse(cudaErrorInvalidPitchValue, "A pitch is less than the width");
    return cudaSuccess;
}

// Fills in one end of a 2D or 3D description: the member that its memory type calls for.
#define SET_END(copy, end, type, pointer, pitch)                                                   \
    do {                                                                                           \
        (copy).end##MemoryType = (type);                                                           \
        (copy).end##Pitch = (pitch);                                                               \
        if ((type) == CU_MEMORYTYPE_HOST)                                                          \
            (copy).end##Host = (pointer);                                                          \
        else                                                                                       \
            (copy).end##Device = (CUdeviceptr)(pointer);                                           \
    } while (0)

static int copy_2d(const struct driver *cu, void *to, size_t to_pitch, const void *from,
                   size_t from_pitch, size_t width, size_t height, enum cudaMemcpyKind kind,
                   cudaStream_t stream) {
    if (!width || !height)
        return cudaSuccess;
    TRY(check_pitches(to_pitch, from_pitch, width, height > 1));
    TRY(check_kind(kind <= cudaMemcpyDefault));
    CUDA_MEMCPY2D copy = {.WidthInBytes = width, .Height = height};
    SET_END(copy, dst, directions[kind].to, to, to_pitch);
    SET_END(copy, src, directions[kind].from, from, from_pitch);
    return SUBMIT(cuMemcpy2DUnaligned, cuMemcpy2DAsync, stream, &copy);
}

static int copy_1d(const struct driver *cu, void *to, const void *from, size_t size,
                   enum cudaMemcpyKind kind, cudaStream_t stream) {
    TRY(check_kind(kind <= cudaMemcpyDefault));
    if (!size)
        return cudaSuccess;
    CUdeviceptr to_address = (CUdeviceptr)to;
    CUdeviceptr from_address = (CUdeviceptr)from;
    switch (kind) {
    case cudaMemcpyHostToHost:
        return copy_2d(cu, to, size, from, size, size, 1, kind, stream);
    case cudaMemcpyHostToDevice:
        return SUBMIT(cuMemcpyHtoD, cuMemcpyHtoDAsync, stream, to_address, from, size);
    case cudaMemcpyDeviceToHost:
        return SUBMIT(cuMemcpyDtoH, cuMemcpyDtoHAsync, stream, to, from_address, size);
    case cudaMemcpyDeviceToDevice:
        return SUBMIT(cuMemcpyDtoD, cuMemcpyDtoDAsync, stream, to_address, from_address, size);
    default:
        return SUBMIT(cuMemcpy, cuMemcpyAsync, stream, to_address, from_address, size);
    }
}

static int copy_3d(const struct driver *cu, const struct cudaMemcpy3DParms *given,
                   cudaStream_t stream) {
    REQUIRE(given, "p cannot be NULL");
    struct cudaExtent extent = given->extent;
    TRY(check_kind(given->kind <= cudaMemcpyDefault));
    TRY(check_pitches(given->dstPtr.pitch, given->srcPtr.pitch, extent.width,
                      extent.height > 1 || extent.depth > 1));
    CUDA_MEMCPY3D copy = {
        .srcXInBytes = given->srcPos.x,
        .srcY = given->srcPos.y,
        .srcZ = given->srcPos.z,
        .srcHeight = given->srcPtr.ysize,
        .dstXInBytes = given->dstPos.x,
        .dstY = given->dstPos.y,
        .dstZ = given->dstPos.z,
        .dstHeight = given->dstPtr.ysize,
        .WidthInBytes = extent.width,
        .Height = extent.height,
        .Depth = extent.depth,
    };
    SET_END(copy, dst, directions[given->kind].to, given->dstPtr.ptr, given->dstPtr.pitch);
    SET_END(copy, src, directions[given->kind].from, given->srcPtr.ptr, given->srcPtr.pitch);
    return SUBMIT(cuMemcpy3D, cuMemcpy3DAsync, stream, &copy);
}

static int copy_peer(const struct driver *cu, void *to, int to_device, const void *from,
                     int from_device, size_t size, cudaStream_t stream) {
    TRY(device_check(to_device));
    TRY(device_check(from_device));
    CUcontext context;
    TRY(cu->cuCtxGetCurrent(&context));
    return SUBMIT(cuMemcpyPeer, cuMemcpyPeerAsync, stream, (CUdeviceptr)to, context,
                  (CUdeviceptr)from, context, size);
}

static int locate_in_symbol(const void *symbol, size_t offset, size_t size, char **pointer) {
    size_t symbol_size;
    TRY(registry_find_variable(symbol, (void **)pointer, &symbol_size));
    REQUIRE(offset <= symbol_size && size <= symbol_size - offset,
            "The copy runs past the end of the symbol");
    *pointer += offset;
    return cudaSuccess;
}

static int copy_to_symbol(const struct driver *cu, const void *symbol, const void *from,
                          size_t size, size_t offset, enum cudaMemcpyKind kind,
                          cudaStream_t stream) {
    char *to;
    TRY(locate_in_symbol(symbol, offset, size, &to));
    TRY(check_kind(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost));
    return copy_1d(cu, to, from, size, kind, stream);
}

static int copy_from_symbol(const struct driver *cu, void *to, const void *symbol, size_t size,
                            size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream) {
    char *from;
    TRY(locate_in_symbol(symbol, offset, size, &from));
    TRY(check_kind(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice));
    return copy_1d(cu, to, from, size, kind, stream);
}

static int set_1d(const struct driver *cu, void *to, int value, size_t size, cudaStream_t stream) {
    return size ? SUBMIT(cuMemsetD8, cuMemsetD8Async, stream, (CUdeviceptr)to, value, size) : 0;
}

static int set_2d(const struct driver *cu, void *to, size_t pitch, int value, size_t width,
                  size_t height, cudaStream_t stream) {
    if (!width || !height)
        return cudaSuccess;
    return SUBMIT(cuMemsetD2D8, cuMemsetD2D8Async, stream, (CUdeviceptr)to, pitch, value, width,
                  height);
}

static int set_3d(const struct driver *cu, struct cudaPitchedPtr to, int value,
                  struct cudaExtent extent, cudaStream_t stream) {
    for (size_t z = 0; z < extent.depth; z++) {
        char *slice = (char *)to.ptr + z * to.pitch * to.ysize;
        TRY(set_2d(cu, slice, to.pitch, value, extent.width, extent.height, stream));
    }
    return cudaSuccess;
}

// Defines the blocking and the asynchronous entry points, given a function that takes a stream.
#define FORMS(name, parameters, function, ...)                                                     \
    DEFINE_BOTH(name, _ptds, parameters, function(cu, __VA_ARGS__, BLOCKING))                      \
    DEFINE_BOTH(name##Async, _ptsz, (UNPACK parameters, cudaStream_t stream),                      \
                function(cu, __VA_ARGS__, stream))

// clang-format off
FORMS(cudaMemcpy, (void *to, const void *from, size_t size, enum cudaMemcpyKind kind),
      copy_1d, to, from, size, kind)
FORMS(cudaMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                     size_t height, enum cudaMemcpyKind kind),
      copy_2d, to, to_pitch, from, from_pitch, width, height, kind)
FORMS(cudaMemcpy3D, (const struct cudaMemcpy3DParms *given), copy_3d, given)
FORMS(cudaMemcpyToSymbol,
      (const void *symbol, const void *from, size_t size, size_t offset, enum cudaMemcpyKind kind),
      copy_to_symbol, symbol, from, size, offset, kind)
FORMS(cudaMemcpyFromSymbol,
      (void *to, const void *symbol, size_t size, size_t offset, enum cudaMemcpyKind kind),
      copy_from_symbol, to, symbol, size, offset, kind)
FORMS(cudaMemset, (void *to, int value, size_t size), set_1d, to, value, size)
FORMS(cudaMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
      set_2d, to, pitch, value, width, height)
FORMS(cudaMemset3D, (struct cudaPitchedPtr to, int value, struct cudaExtent extent),
      set_3d, to, value, extent)

DEFINE(cudaMemcpyPeer, NEEDS_CONTEXT,
       (void *to, int to_device, const void *from, int from_device, size_t size),
       copy_peer(cu, to, to_device, from, from_device, size, BLOCKING))
DEFINE(cudaMemcpyPeerAsync, NEEDS_CONTEXT,
       (void *to, int to_device, const void *from, int from_device, size_t size,
        cudaStream_t stream),
       copy_peer(cu, to, to_device, from, from_device, size, stream))
// clang-format on
