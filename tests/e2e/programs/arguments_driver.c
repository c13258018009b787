/* Launches through the driver, of the kernels of arguments.cu in the file that TEST_IMAGE names. */
#include <cuda.h>

#include "case.h"

#include <stdlib.h>
#include <string.h>

enum {
    IMAGE_LIMIT = 4 << 20,
    GRANULE = 2 << 20
};

static CUfunction takes;
static CUmodule module;

/* The image is gone before the first launch. */
static void load(const char *kernel) {
    char *image = calloc(1, IMAGE_LIMIT);
    FILE *file = fopen(getenv("TEST_IMAGE"), "rb");
    HOLDS(file && fread(image, 1, IMAGE_LIMIT, file) && fclose(file) == 0);
    OK(cuModuleLoadData(&module, image));
    memset(image, 0, IMAGE_LIMIT);
    OK(cuModuleGetFunction(&takes, module, kernel));
}

static void start(void) {
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    load("_Z5takesiPKf");
}

CASE(list_and_buffer_of_arguments) { // @finds host-pointer-argument
    start();
    struct {
        int count;
        void *pointer;
    } packed = {0, buggy ? host : NULL};
    size_t size = sizeof packed;
    void *list[] = {&packed.count, &packed.pointer};
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    OK(cuLaunchKernel(takes, 1, 1, 1, 1, 1, 1, 0, NULL, list, NULL));  // @bug @says argument 2
    OK(cuLaunchKernel(takes, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, extra)); // @bug
}

CASE(handle_of_an_unloaded_kernel_used_again) {
    start();
    void *number = host;
    void *nothing = NULL;
    OK(cuLaunchKernel(takes, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&nothing, &nothing}, NULL));
    OK(cuCtxSynchronize());
    OK(cuModuleUnload(module));
    load("_Z12takes_numberm");
    OK(cuLaunchKernel(takes, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&number, &number}, NULL));
}

static void map(CUdeviceptr address) {
    CUmemGenericAllocationHandle memory;
    CUmemLocation here = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemAllocationProp kind = {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = here};
    OK(cuMemCreate(&memory, GRANULE, &kind, 0));
    OK(cuMemMap(address, GRANULE, 0, memory, 0));
    OK(cuMemSetAccess(address, GRANULE,
                      &(CUmemAccessDesc){here, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    OK(cuMemRelease(memory));
}

CASE(replay_over_a_range_that_was_unmapped) { // @finds use-after-free
    CUdeviceptr range;
    CUstream stream;
    CUgraph graph;
    CUgraphExec executable;
    void *list[] = {&buggy, &range};
    start();
    OK(cuMemAddressReserve(&range, GRANULE, 0, 0, 0));
    map(range);
    OK(cuStreamCreate(&stream, 0));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuLaunchKernel(takes, 1, 1, 1, 1, 1, 1, 0, stream, list, NULL)); // @note
    OK(cuStreamEndCapture(stream, &graph));
    OK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    OK(cuMemUnmap(range, GRANULE)); // @note
    if (!buggy)
        map(range);
    OK(cuGraphLaunch(executable, stream)); // @bug @says unmapped
}
