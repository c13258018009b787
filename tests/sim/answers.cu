// The status codes that a real GPU gives, which the simulator must give too.
#include "../e2e/programs/played.cuh"

#include <cstdio>
#include <cstring>
#include <cuda.h>
#include <dlfcn.h>

#define GIVES(expected, call) compare(__LINE__, #call, expected, (long)(call))

enum {
    SIZE = 4096
};

static int mismatches;
static char host[2 * SIZE];
__device__ char table[SIZE];

__global__ void idle() {
}

static void compare(int line, const char *call, long expected, long actual) {
    if (actual != expected) {
        printf("line %d: %s gave %ld, not %ld\n", line, call, actual, expected);
        mismatches++;
    }
}

static void look_up_functions() {
    void *found = nullptr;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    GIVES(0, cuGetProcAddress("cuMemAlloc", &found, 12000, 0, nullptr));
    GIVES(true, found == dlsym(driver, "cuMemAlloc_v2"));
    GIVES(0, cuGetProcAddress("cuMemcpyHtoD", &found, 12000,
                              CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr));
    GIVES(true, found == dlsym(driver, "cuMemcpyHtoD_v2_ptds"));
}

static void allocate_and_free() {
    char *first, *second, *again;
    GIVES(0, cudaMalloc(&first, 1));
    GIVES(0, cudaMalloc(&second, 1));
    GIVES(512, second - first);
    GIVES(0, cudaFree(second));
    GIVES(1, cudaFree(second));
    GIVES(0, cudaMalloc(&again, 1));
    GIVES(true, again == second);
    GIVES(1, cudaFree(first + 1));
    GIVES(1, cudaFree(host));
    GIVES(1, cudaFreeHost(first));
    GIVES(0, cudaFreeAsync(first, 0));
    GIVES(2, cudaMalloc(&first, 1ull << 45));

    GIVES(0, cudaHostRegister(host, SIZE, 0));
    GIVES(712, cudaHostRegister(host, SIZE, 0));
    GIVES(0, cudaHostUnregister(host));
    GIVES(713, cudaHostUnregister(host));
}

static void copy() {
    char *device, *pinned, *pooled;
    GIVES(0, cudaMalloc(&device, SIZE));
    GIVES(0, cudaMallocHost(&pinned, SIZE - 1));
    GIVES(0, cudaMemset(device, 7, SIZE));
    GIVES(0, cudaMemcpy2D(host, 32, device, 512, 16, 8, cudaMemcpyDeviceToHost));
    GIVES(true, host[7 * 32 + 15] == 7 && host[7 * 32 + 16] == 0);

    GIVES(1, cudaMemset(device, 0, SIZE + 1));
    GIVES(1, cudaMemcpy(device, host, SIZE + 1, cudaMemcpyHostToDevice));
    GIVES(1, cudaMemcpy(pinned, device, SIZE, cudaMemcpyDeviceToHost));
    GIVES(1, cudaMemcpy(host, device, 8, cudaMemcpyHostToDevice));
    GIVES(0, cudaMemcpy(device, pinned, 8, cudaMemcpyDeviceToHost));
    GIVES(21, cudaMemcpy(device, host, 8, (cudaMemcpyKind)7));
    GIVES(12, cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
    GIVES(0, cudaMemcpyToSymbol(table, host, SIZE));
    GIVES(1, cudaMemcpyToSymbol(table, host, SIZE + 1));
    GIVES(13, cudaMemcpyToSymbol(host, host, 1));

    GIVES(0, cudaMallocAsync(&pooled, SIZE, 0));
    GIVES(0, cudaFreeAsync(pooled, 0));
    GIVES(1, cudaMemcpy(host, pooled, 1, cudaMemcpyDeviceToHost));
}

static void load_a_module() {
    static const char ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                              ".visible .global .align 4 .u32 counts[5];\n"
                              ".visible .entry nothing() { ret; }\n";
    CUmodule module;
    CUfunction function;
    CUdeviceptr address;
    size_t size = 0;
    GIVES(0, cuModuleLoadData(&module, ptx));
    GIVES(500, cuModuleGetFunction(&function, module, "missing"));
    GIVES(0, cuModuleGetFunction(&function, module, "nothing"));
    GIVES(0, cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr));
    GIVES(500, cuModuleGetGlobal(&address, &size, module, "missing"));
    GIVES(0, cuModuleGetGlobal(&address, &size, module, "counts"));
    GIVES(20, size);
    GIVES(0, cuCtxSynchronize());
    GIVES(0, cuModuleUnload(module));
}

static void keep_the_last_error() {
    GIVES(101, cudaSetDevice(77));
    GIVES(0, cudaDeviceSynchronize());
    GIVES(101, cudaPeekAtLastError());
    GIVES(101, cudaGetLastError());
    GIVES(0, cudaGetLastError());
}

static void break_captures() {
    cudaStream_t stream;
    cudaGraph_t graph;
    GIVES(0, cudaStreamCreate(&stream));
    GIVES(0, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(900, cudaStreamSynchronize(stream));
    GIVES(901, cudaStreamEndCapture(stream, &graph));

    char *device;
    GIVES(0, cudaMalloc(&device, SIZE));
    GIVES(0, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    GIVES(906, cudaMemcpy(device, host, SIZE, cudaMemcpyHostToDevice));
    GIVES(901, cudaStreamEndCapture(stream, &graph));
}

static void describe_parameters() {
    cudaKernel_t kernel;
    CUfunction function;
    const char *name = "";
    size_t offset = 0, size = 0;
    GIVES(0, cudaGetKernel(&kernel, sim_store));
    GIVES(0, cuKernelGetFunction(&function, kernel));
    GIVES(0, cuKernelGetParamInfo(kernel, 1, &offset, &size));
    GIVES(true, offset == 8 && size == 8);
    GIVES(1, cuFuncGetParamInfo(function, 2, &offset, &size));
    GIVES(400, cuFuncGetParamInfo((CUfunction)kernel, 0, &offset, &size));
    GIVES(400, cuFuncGetName(&name, (CUfunction)kernel));
    GIVES(0, cuFuncGetName(&name, function));
    GIVES(0, strcmp(name, "_Z9sim_storePcl"));
}

static char byte_at(const char *device) {
    char byte = -1;
    GIVES(0, cudaMemcpy(&byte, device, 1, cudaMemcpyDeviceToHost));
    return byte;
}

static void play_kernels() {
    char *device;
    GIVES(0, cudaMalloc(&device, 3));
    GIVES(0, cudaMemset(device, 0, 3));
    sim_store<<<1, 1>>>(device, 3);
    sim_load<<<1, 1>>>(device, 100);
    long offset = 1;
    void *arguments[] = {&device, &offset};
    GIVES(0, cudaLaunchCooperativeKernel((void *)sim_store, 1, 1, arguments));
    GIVES(true, byte_at(device + 1) == 1 && byte_at(device + 2) == 0);

    CUfunction function;
    long buffer[] = {(long)device, 2};
    size_t size = sizeof buffer;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    GIVES(0, cudaGetFuncBySymbol(&function, (void *)sim_store));
    GIVES(0, cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    GIVES(1, byte_at(device + 2));
}

static void queue_behind_a_spin() {
    char *pinned;
    cudaStream_t stream;
    cudaEvent_t event;
    GIVES(0, cudaMallocHost(&pinned, 3));
    memset(pinned, 0, 3);
    GIVES(0, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    GIVES(0, cudaEventCreate(&event));
    sim_spin<<<1, 1>>>(pinned, 0);
    GIVES(0, cudaEventRecord(event));
    GIVES(0, cudaStreamWaitEvent(stream, event));
    sim_store<<<1, 1, 0, stream>>>(pinned, 1);
    GIVES(0, cudaLaunchHostFunc(
                 stream, [](void *p) { ((char *)p)[2] = ((char *)p)[1]; }, pinned));
    for (int i = 0; i < 2; i++)
        GIVES(true, cudaStreamQuery(stream) == 600 && cudaEventQuery(event) == 600 && !pinned[1]);
    *(volatile char *)pinned = 1;
    GIVES(0, cudaStreamSynchronize(stream));
    GIVES(1, pinned[2]);

    sim_store<<<1, 1>>>(pinned, 1);
    GIVES(0, cudaEventRecord(event));
    GIVES(0, cudaDeviceSynchronize());
    GIVES(0, cudaEventQuery(event));
}

static void edit_graphs() {
    char *device;
    cudaStream_t stream;
    cudaGraph_t graph, clone, parent;
    cudaGraphExec_t replay;
    GIVES(0, cudaMalloc(&device, 4));
    GIVES(0, cudaMemset(device, 0, 4));
    GIVES(0, cudaStreamCreate(&stream));
    GIVES(0, cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    sim_store<<<1, 1, 0, stream>>>(device, 0);
    GIVES(0, cudaStreamEndCapture(stream, &graph));
    GIVES(0, cudaGraphInstantiateWithFlags(&replay, graph, 0));

    cudaGraphNode_t node, cloned, child;
    cudaKernelNodeParams parameters;
    size_t count = 1;
    GIVES(0, cudaGraphGetNodes(graph, &node, &count));
    GIVES(0, cudaGraphKernelNodeGetParams(node, &parameters));
    GIVES(true,
          parameters.func == (void *)sim_store && *(char **)parameters.kernelParams[0] == device);
    long offset = 1;
    void *arguments[] = {&device, &offset};
    parameters.kernelParams = arguments;
    GIVES(0, cudaGraphExecKernelNodeSetParams(replay, node, &parameters));
    GIVES(0, cudaGraphLaunch(replay, stream));
    GIVES(true, byte_at(device) == 0 && byte_at(device + 1) == 1);

    offset = 2;
    cudaGraphExecUpdateResultInfo result;
    GIVES(0, cudaGraphClone(&clone, graph));
    GIVES(0, cudaGraphNodeFindInClone(&cloned, node, clone));
    GIVES(0, cudaGraphKernelNodeSetParams(cloned, &parameters));
    GIVES(0, cudaGraphNodeSetEnabled(replay, node, 0));
    GIVES(0, cudaGraphExecUpdate(replay, clone, &result));
    GIVES(0, cudaGraphLaunch(replay, stream));
    GIVES(0, byte_at(device + 2));

    offset = 3;
    GIVES(0, cudaGraphCreate(&parent, 0));
    GIVES(0, cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, clone));
    GIVES(0, cudaGraphAddKernelNode(&node, parent, &child, 1, &parameters));
    GIVES(910, cudaGraphExecUpdate(replay, parent, &result));
    GIVES(0, cudaGraphInstantiateWithFlags(&replay, parent, 0));
    GIVES(0, cudaGraphLaunch(replay, stream));
    GIVES(true, byte_at(device + 2) == 1 && byte_at(device + 3) == 1);
}

static void launch_and_fault() {
    cudaGetLastError();
    idle<<<1, 1025>>>();
    GIVES(1, cudaGetLastError());
    sim_store<<<1, 1>>>(host, 0);
    GIVES(700, cudaDeviceSynchronize());
    char *device;
    GIVES(700, cudaMalloc(&device, SIZE));
    GIVES(0, cudaDeviceReset());
    GIVES(46, cudaMalloc(&device, SIZE));
}

int main() {
    look_up_functions();
    allocate_and_free();
    copy();
    load_a_module();
    keep_the_last_error();
    break_captures();
    describe_parameters();
    play_kernels();
    queue_behind_a_spin();
    edit_graphs();
    launch_and_fault();
    printf("%d mismatches\n", mismatches);
    return mismatches != 0;
}
