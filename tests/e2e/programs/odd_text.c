/* Has the text ODD in its host's, a buffer's and a kernel's name, and in the path of its source. */
#include <cuda.h>
#include <string.h>
#include <sys/utsname.h>

#include "cudacheck.h"

#ifndef ODD
#define ODD "odd"
#define ODD_SOURCE __FILE__
#endif

/* Only the simulator takes such a name. */
static const char PTX[] = ".version 7.8\n.target sm_75\n.address_size 64\n"
                          ".visible .entry kernel" ODD "(.param .u64 out) { ret; }\n";

int uname(struct utsname *name) {
    *name = (struct utsname){.nodename = "host" ODD};
    return 0;
}

static void launch(CUdeviceptr buffer) {
    CUmodule module;
    CUfunction kernel;
    if (cuModuleLoadData(&module, PTX) == CUDA_SUCCESS &&
        cuModuleGetFunction(&kernel, module, "kernel" ODD) == CUDA_SUCCESS)
        cuLaunchKernel(kernel, 1, 1, 1, 5000, 1, 1, 0, NULL, (void *[]){&buffer}, NULL);
    cuModuleGetFunction(&kernel, module, "missing" ODD);
}

void overrun(CUdeviceptr buffer);

int main(void) {
    CUcontext context;
    CUdeviceptr buffer;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuMemAlloc(&buffer, 64))
        return 1;
    cudacheck_name((void *)buffer, "buffer" ODD);
    for (int i = 0; i < 10; i++)
        overrun(buffer);
    launch(buffer);
    return 0;
}

void overrun(CUdeviceptr buffer) {
#line 1 ODD_SOURCE
    cuMemsetD8(buffer, 0, 65);
}
