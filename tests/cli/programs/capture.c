/* Stands in for the library: prints the stack of each wrapped CUDA call, and needs no GPU. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>

int capture(const char *call) {
    void *frames[128];
    int count = backtrace(frames, 128);
    printf("%s", call);
    for (int i = 0; i < count; i++) {
        Dl_info info;
        struct link_map *map;
        if (dladdr1(frames[i], &info, (void **)&map, RTLD_DL_LINKMAP))
            printf("\t%s\t%#lx", info.dli_fname, (unsigned long)frames[i] - map->l_addr - 1);
    }
    puts("");
    return 0;
}

int __wrap_cudaMalloc(void) {
    return capture("cudaMalloc");
}

int __wrap_cudaFree(void) {
    return capture("cudaFree");
}

int __wrap_cudaLaunchKernel(void) {
    return capture("cudaLaunchKernel");
}

int __wrap___cudaLaunchKernel(void) {
    return capture("cudaLaunchKernel");
}

int __wrap___cudaPushCallConfiguration(void) {
    return 0;
}

int __wrap___cudaPopCallConfiguration(void) {
    return 0;
}
