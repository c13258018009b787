/* Each way to load code through the driver. The argument is a file built from loads_kernel.cu.
 * Standard error says whether the code that the program got was rewritten. */
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#include "case.h"

static const char KERNEL[] = "sim_store_mark";
static const char ADDED_VARIABLE[] = "__cudacheck_link";
static char image[1 << 20];
static size_t image_size;

static void read_image(const char *path) {
    FILE *file = fopen(path, "r");
    HOLDS(file);
    memset(image, 0, sizeof image);
    image_size = fread(image, 1, sizeof image - 1, file);
    OK(fclose(file));
}

static void enter_context(void) {
    CUcontext context;
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
}

static void start(void) {
    read_image(case_argument);
    OK(cuInit(0));
    enter_context();
}

static void launch(CUfunction function) {
    CUdeviceptr buffer;
    long offset = 3;
    char bytes[4];
    OK(cuMemAlloc(&buffer, sizeof bytes));
    OK(cuMemsetD8(buffer, 0, sizeof bytes));
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&buffer, &offset}, NULL));
    OK(cuMemcpyDtoH(bytes, buffer, sizeof bytes));
    printf("%d %d\n", bytes[0], bytes[offset]);
    OK(cuMemFree(buffer));
}

static void tell(CUresult lookup) {
    (void)fputs(lookup == CUDA_SUCCESS ? "rewritten\n" : "original\n", stderr);
}

static void use_module(CUmodule module) {
    CUfunction function;
    CUdeviceptr variable;
    memset(image, 0, sizeof image);
    OK(cuModuleGetFunction(&function, module, KERNEL));
    launch(function);
    tell(cuModuleGetGlobal(&variable, NULL, module, ADDED_VARIABLE));
    OK(cuModuleUnload(module));
}

static void use_library(CUlibrary library) {
    CUkernel kernel;
    CUdeviceptr variable;
    OK(cuLibraryGetKernel(&kernel, library, KERNEL));
    launch((CUfunction)kernel);
    tell(cuLibraryGetGlobal(&variable, NULL, library, ADDED_VARIABLE));
    OK(cuLibraryUnload(library));
}

CASE(module_data) {
    CUmodule module;
    start();
    OK(cuModuleLoadData(&module, image));
    use_module(module);
}

CASE(module_fat_binary) {
    CUmodule module;
    start();
    OK(cuModuleLoadFatBinary(&module, image));
    use_module(module);
}

CASE(module_file) {
    CUmodule module;
    start();
    OK(cuModuleLoad(&module, case_argument));
    use_module(module);
}

CASE(module_options) {
    CUmodule module;
    char log[256] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_OPTIMIZATION_LEVEL,
                              CU_JIT_ERROR_LOG_BUFFER};
    void *values[] = {(void *)sizeof log, (void *)1, log};
    start();
    OK(cuModuleLoadDataEx(&module, image, 3, options, values));
    printf("log of %u bytes: %s\n", (unsigned)(size_t)values[0], log);
    use_module(module);
}

CASE(library_file) {
    CUlibrary library;
    start();
    OK(cuLibraryLoadFromFile(&library, case_argument, NULL, NULL, 0, NULL, NULL, 0));
    use_library(library);
}

CASE(library_before_context) {
    CUlibrary library;
    CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;
    unsigned flags;
    int is_active;
    read_image(case_argument);
    OK(cuInit(0));
    OK(cuLibraryLoadData(&library, image, NULL, NULL, 0, &option, (void *[]){(void *)1}, 1));
    OK(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
    HOLDS(!is_active);
    enter_context();
    use_library(library);
}

CASE(library_with_host_table) {
    CUlibrary library;
    CUlibraryOption option = CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE;
    CUlibraryHostUniversalFunctionAndDataTable table = {0};
    start();
    OK(cuLibraryLoadData(&library, image, NULL, NULL, 0, &option, (void *[]){&table}, 1));
    use_library(library);
}

CASE(linked) {
    CUlinkState link;
    CUmodule module;
    void *cubin;
    start();
    OK(cuLinkCreate(0, NULL, NULL, &link));
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, image, image_size + 1, "mark", 0, NULL, NULL));
    OK(cuLinkComplete(link, &cubin, &image_size));
    HOLDS(image_size < sizeof image);
    memcpy(image, cubin, image_size);
    OK(cuLinkDestroy(link));
    OK(cuModuleLoadData(&module, image));
    use_module(module);
}

CASE(during_capture) {
    CUstream stream;
    CUgraph graph;
    CUmodule module;
    CUlibrary library;
    start();
    OK(cuStreamCreate(&stream, 0));
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    OK(cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
    OK(cuModuleLoadData(&module, image));
    OK(cuStreamEndCapture(stream, &graph));
    use_library(library);
    use_module(module);
}

/* The argument is files, with commas between. Each may get the handles of the one before. */
CASE(in_turn) {
    OK(cuInit(0));
    enter_context();
    char *paths = (char *)case_argument;
    for (char *path; (path = strsep(&paths, ","));) {
        CUmodule module;
        read_image(path);
        OK(cuModuleLoadData(&module, image));
        use_module(module);
    }
}

/* The first block is small enough for the quarantine. The load fits only once that has gone. */
CASE(when_memory_is_short) {
    CUmodule module;
    CUdeviceptr small, large;
    size_t available, total;
    start();
    OK(cuMemAlloc(&small, 1 << 20));
    OK(cuMemGetInfo(&available, &total));
    OK(cuMemAlloc(&large, (available >> 21 << 21) - (8 << 20)));
    OK(cuMemGetInfo(&available, &total));
    char needed[32];
    (void)snprintf(needed, sizeof needed, "%zu", (available >> 20) + 1);
    OK(setenv("SIM_LOAD_MIB", needed, 1));
    OK(cuMemFree(small));
    OK(cuModuleLoadData(&module, image));
    OK(cuMemFree(large));
    use_module(module);
}

/* The argument is two files, with a comma between. The second one's kernel gets freed memory. */
CASE(freed_for_namesake) {
    CUmodule modules[2];
    CUfunction function;
    CUdeviceptr buffer;
    long offset = 0;
    OK(cuInit(0));
    enter_context();
    char *paths = (char *)case_argument;
    for (int i = 0; i < 2; i++) {
        read_image(strsep(&paths, ","));
        OK(cuModuleLoadData(&modules[i], image));
    }
    OK(cuModuleGetFunction(&function, modules[1], KERNEL));
    OK(cuMemAlloc(&buffer, 4));
    OK(cuMemFree(buffer));
    OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&buffer, &offset}, NULL));
    OK(cuCtxSynchronize());
}

CASE(statuses) {
    CUmodule module;
    CUlibrary library;
    CUkernel kernel;
    start();
    TRY(cuModuleLoadData(&module, image));
    CUresult status = cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
    TRY(status);
    if (status == CUDA_SUCCESS)
        TRY(cuLibraryGetKernel(&kernel, library, KERNEL));
}

CASE(attributes) {
    static const CUfunction_attribute asked[] = {
        CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION,
        CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES};
    CUmodule module;
    CUfunction function;
    start();
    OK(cuModuleLoadData(&module, image));
    OK(cuModuleGetFunction(&function, module, KERNEL));
    for (size_t i = 0; i < sizeof asked / sizeof *asked; i++) {
        int value;
        OK(cuFuncGetAttribute(&value, asked[i], function));
        printf("attribute %d: %d\n", asked[i], value);
    }
    use_module(module);
}
