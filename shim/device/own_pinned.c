#include "shim/device/own_pinned.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"

#include <sys/mman.h>

/* It is shared so that a fork does not move it. */
void *own_pinned_new(size_t size, unsigned flags) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    if (DRIVER_CALL(cuMemHostRegister_v2, (uint64_t)memory, size, flags) == STATUS_SUCCESS)
        return memory;
    munmap(memory, size);
    return NULL;
}
