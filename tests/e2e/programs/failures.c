/* Calls that fail for reasons outside the tables, by mistake or on purpose. */
#include <cuda_runtime_api.h>
#include <stdlib.h>

#include "case.h"

static void *device;

CASE(no_such_device) { // @finds invalid-device
    struct cudaDeviceProp properties;
    TRY(cudaSetDevice(buggy ? 77 : 0));                        // @bug @says 77
    TRY(cudaGetDeviceProperties(&properties, buggy ? 77 : 0)); // @bug
}

CASE(too_much_memory) { // @finds out-of-memory
    size_t size = buggy ? ABSURD : SIZE, pitch;
    TRY(cudaMalloc(&device, size));                             // @bug
    TRY(cudaMallocPitch(&device, &pitch, 1 << 20, size >> 20)); // @bug
}

CASE(bad_arguments) { // @finds call-failed
    cudaStream_t stream;
    OK(cudaMalloc(&device, SIZE));
    TRY(cudaMalloc(buggy ? NULL : &device, SIZE));                             // @bug
    TRY(cudaMemcpy(device, host, SIZE, buggy ? (enum cudaMemcpyKind)9 : H2D)); // @bug
    TRY(cudaStreamCreateWithFlags(&stream, buggy ? 0x7000 : 0));               // @bug
}

CASE(old_error_handed_back) {            // @finds invalid-device
    (void)cudaSetDevice(buggy ? 77 : 0); // @bug
    OK(cudaMalloc(&device, SIZE));
    OK(cudaFree(device));
    printf("peek %d\n", cudaPeekAtLastError());
    printf("peek %d\n", cudaPeekAtLastError());
    printf("get %d\n", cudaGetLastError());
    OK(cudaGetLastError());
}

CASE(questions) {
    int value;
    struct cudaPointerAttributes attributes;
    OK(cudaPointerGetAttributes(&attributes, host));
    OK(cudaHostRegister(host, SIZE, cudaHostRegisterDefault));
    TRY(cudaHostRegister(host, SIZE, cudaHostRegisterDefault));        // @quiet
    TRY(cudaDeviceGetAttribute(&value, (enum cudaDeviceAttr)9999, 0)); // @quiet
}

static void free_after_shutdown(void) {
    (void)cudaFree(device);
}

/* Registered before the runtime's own handler, so it runs after that. */
CASE(call_during_shutdown) {
    OK(atexit(free_after_shutdown));
    OK(cudaMalloc(&device, SIZE));
}
