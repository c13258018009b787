/* Another preloaded tool that stands in for dlsym, as those that share or trace a GPU do. With
 * CHAINS it passes a look-up on to the next dlsym, and without, to the C library's. With WRAPS it
 * also stands in for the driver's functions. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef CHAINS
#define CHAINS 0
#define WRAPS 0
#endif

typedef void *Dlsym(void *handle, const char *name);
typedef int GetProcAddress(const char *name, void **function, int version, uint64_t flags,
                           void *result);
typedef int Allocate(void **block, size_t size);

static GetProcAddress *next_get_proc_address;
static Allocate *next_allocate;

static int allocate(void **block, size_t size) {
    puts("the other tool saw an allocation");
    return next_allocate(block, size);
}

static int get_proc_address(const char *name, void **function, int version, uint64_t flags,
                            void *result) {
    int status = next_get_proc_address(name, function, version, flags, result);
    if (status == 0 && strcmp(name, "cuGetProcAddress") == 0 && version >= 12000) {
        *function = (void *)get_proc_address;
    } else if (status == 0 && strcmp(name, "cuMemAlloc") == 0) {
        next_allocate = (Allocate *)*function;
        *function = (void *)allocate;
    }
    return status;
}

void *dlsym(void *handle, const char *name) {
    Dlsym *next = (Dlsym *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
    if (CHAINS)
        next = (Dlsym *)next(RTLD_NEXT, "dlsym");
    void *found = next(handle, name);
    if (!found || strcmp(name, "cuGetProcAddress_v2") != 0)
        return found;
    if (!next_get_proc_address)
        puts("the other tool saw a look-up");
    next_get_proc_address = (GetProcAddress *)found;
    return WRAPS ? (void *)get_proc_address : found;
}
