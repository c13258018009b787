/* The driver API, with no runtime in the process. */
#include <cuda.h>

#include "case.h"

static CUdeviceptr device;
static CUcontext context;

static void start(void) {
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
}

static CUmemGenericAllocationHandle physical_memory(void) {
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE}};
    CUmemGenericAllocationHandle handle;
    OK(cuMemCreate(&handle, LARGE, &properties, 0));
    return handle;
}

static void allow_access(size_t size) {
    CUmemAccessDesc access = {.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE},
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(cuMemSetAccess(device, size, &access, 1));
}

static void reserve(void) {
    start();
    OK(cuMemAddressReserve(&device, (size_t)4 * LARGE, 0, 0, 0));
}

CASE(copy_past_end) { // @finds copy-out-of-bounds
    CUdeviceptr other;
    size_t size = SIZE + buggy;
    start();
    OK(cuMemAlloc(&other, LARGE));
    OK(cuMemAlloc(&device, SIZE)); // @note
    CUDA_MEMCPY2D rows = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = host,
                          .srcPitch = 512,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = device,
                          .dstPitch = 512,
                          .dstY = buggy,
                          .WidthInBytes = 512,
                          .Height = SIZE / 512};
    TRY(cuMemcpyHtoD(device, host, size));                    // @bug
    TRY(cuMemcpyDtoHAsync(host, device, size, NULL));         // @bug
    TRY(cuMemcpyDtoD(other, device, size));                   // @bug
    TRY(cuMemcpy(device, other, size));                       // @bug
    TRY(cuMemcpyPeer(device, context, other, context, size)); // @bug
    TRY(cuMemcpy2D(&rows));                                   // @bug
}

CASE(memset_counts_elements) { // @finds memset-out-of-bounds
    start();
    OK(cuMemAlloc(&device, SIZE));                               // @note
    TRY(cuMemsetD8(device, 0, SIZE + buggy));                    // @bug
    TRY(cuMemsetD16(device, 0, SIZE / 2 + buggy));               // @bug
    TRY(cuMemsetD32Async(device, 0, SIZE / 4 + buggy, NULL));    // @bug
    TRY(cuMemsetD2D32(device, 512, 0, 128, SIZE / 512 + buggy)); // @bug
}

CASE(freed) { // @finds use-after-free
    start();
    OK(cuMemAlloc(&device, SIZE)); // @note
    if (buggy)
        OK(cuMemFree(device));             // @note
    TRY(cuMemcpyHtoD(device, host, SIZE)); // @bug
}

CASE(freed_twice) { // @finds double-free
    start();
    OK(cuMemAlloc(&device, SIZE)); // @note
    if (buggy)
        OK(cuMemFree(device)); // @note
    TRY(cuMemFree(device));    // @bug
}

CASE(wrong_free) { // @finds mismatched-free
    void *pinned;
    start();
    OK(cuMemAllocHost(&pinned, SIZE)); // @note
    if (buggy)
        TRY(cuMemFree((CUdeviceptr)pinned)); // @bug @says cuMemFreeHost
    OK(cuMemFreeHost(pinned));
}

CASE(lost_with_its_context) { // @finds use-after-reset
    CUcontext own;
    start();
#if CUDA_VERSION >= 13000
    OK(cuCtxCreate(&own, NULL, 0, 0));
#else
    OK(cuCtxCreate(&own, 0, 0));
#endif
    OK(cuMemAlloc(&device, SIZE)); // @note
    if (buggy)
        OK(cuCtxDestroy(own));        // @note
    TRY(cuMemsetD8(device, 0, SIZE)); // @bug
}

CASE(past_end_of_mapping) { // @finds copy-out-of-bounds
    reserve();
    OK(cuMemMap(device, LARGE, 0, physical_memory(), 0)); // @note
    if (!buggy)
        OK(cuMemMap(device + LARGE, LARGE, 0, physical_memory(), 0));
    allow_access(buggy ? LARGE : 2 * LARGE);
    TRY(cuMemcpyHtoD(device + LARGE - 8, host, SIZE)); // @bug
}

CASE(unmapped) { // @finds use-after-free
    reserve();
    OK(cuMemMap(device, LARGE, 0, physical_memory(), 0)); // @note
    allow_access(LARGE);
    OK(cuMemUnmap(device, LARGE)); // @note
    if (!buggy) {
        OK(cuMemMap(device, LARGE, 0, physical_memory(), 0));
        allow_access(LARGE);
    }
    TRY(cuMemsetD8(device, 0, SIZE)); // @bug
}

CASE(destroyed_stream) { // @finds destroyed-stream
    CUstream stream;
    start();
    OK(cuStreamCreate(&stream, 0)); // @note
    if (buggy)
        OK(cuStreamDestroy(stream));  // @note
    TRY(cuStreamSynchronize(stream)); // @bug @varies
}

CASE(no_such_device) { // @finds invalid-device
    CUdevice handle;
    OK(cuInit(0));
    TRY(cuDeviceGet(&handle, buggy ? 77 : 0)); // @bug
}

CASE(allocation_without_context) { // @finds call-failed
    OK(cuInit(0));
    if (!buggy)
        start();
    TRY(cuMemAlloc(&device, SIZE)); // @bug
}

CASE(function_from_get_proc_address) { // @finds memset-out-of-bounds
    CUresult (*clear)(CUdeviceptr, unsigned char, size_t);
    start();
    OK(cuGetProcAddress("cuMemsetD8", (void **)&clear, CUDA_VERSION, 0, NULL));
    OK(cuMemAlloc(&device, SIZE));       // @note
    TRY(clear(device, 0, SIZE + buggy)); // @bug
}

CASE(questions) {
    CUdevice current;
    unsigned type;
    OK(cuInit(0));
    TRY(cuCtxGetDevice(&current)); // @quiet
    start();
    CUdeviceptr address = (CUdeviceptr)host;
    TRY(cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address)); // @quiet
}
