#include "shim/base/peek.h"

#include "shim/base/x86_64_sizes.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* These are raw system calls because a sanitizer's wrappers would judge the address. */
static bool peek_through_pipe(void *copy, uint64_t address, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool whole = syscall(SYS_write, ends[1], address, size) == (long)size &&
                 syscall(SYS_read, ends[0], copy, size) == (long)size;
    syscall(SYS_close, ends[0]);
    syscall(SYS_close, ends[1]);
    return whole;
}

bool peek(void *copy, uint64_t address, size_t size) {
    /* Containers often forbid process_vm_readv, and it refuses pages that a driver mapped. */
    struct iovec to = {copy, size};
    struct iovec from = {(void *)address, size};
    memset(copy, 0, size);
    return syscall(SYS_process_vm_readv, getpid(), &to, 1UL, &from, 1UL, 0UL) == (long)size ||
           peek_through_pipe(copy, address, size);
}

bool peek_string(char *copy, size_t capacity, uint64_t address) {
    for (size_t done = 0; done < capacity - 1;) {
        size_t size = HOST_PAGE - (address + done) % HOST_PAGE;
        if (size > capacity - 1 - done)
            size = capacity - 1 - done;
        if (!peek(copy + done, address + done, size))
            return false;
        if (memchr(copy + done, '\0', size))
            return true;
        done += size;
    }
    copy[capacity - 1] = '\0';
    return true;
}

bool host_can_read(uint64_t address) {
    char byte;
    return peek(&byte, address, 1);
}
