#include "shim/state/unwind_pipe.h"

#include "shim/base/import_slots.h"
#include "shim/base/modules.h"
#include "shim/base/peek.h"

#include <errno.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux gives no descriptor this number. */
enum {
    NO_PIPE = INT_MAX
};

static int open_pipe(int ends[2], int flags) {
    (void)flags;
    ends[0] = ends[1] = NO_PIPE;
    return 0;
}

static int close_file(int file) {
    return file == NO_PIPE ? 0 : close(file);
}

static ssize_t read_file(int file, void *bytes, size_t size) {
    if (file != NO_PIPE)
        return read(file, bytes, size);
    errno = EAGAIN;
    return -1;
}

static ssize_t write_file(int file, const void *bytes, size_t size) {
    if (file != NO_PIPE)
        return write(file, bytes, size);
    if (host_can_read((uint64_t)bytes))
        return (ssize_t)size;
    errno = EFAULT;
    return -1;
}

static long call_system(long number, long a, long b, long c, long d, long e, long f) {
    if (number == SYS_write && (int)a == NO_PIPE)
        return write_file(NO_PIPE, (const void *)b, (size_t)c);
    return syscall(number, a, b, c, d, e, f);
}

void unwind_pipe_guard(const void *function) {
    modules_refresh();
    const Module *module = module_containing((uint64_t)function);
    Dynamic dynamic;
    if (!module || !dynamic_read(&dynamic, module))
        return;
    import_replace(&dynamic, "close", (void *)close_file);
    import_replace(&dynamic, "read", (void *)read_file);
    import_replace(&dynamic, "write", (void *)write_file);
    import_replace(&dynamic, "syscall", (void *)call_system);
    import_replace(&dynamic, "pipe2", (void *)open_pipe);
}
