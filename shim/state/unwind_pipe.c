#include "shim/state/unwind_pipe.h"

#include "shim/base/descriptors.h"
#include "shim/base/import_slots.h"
#include "shim/base/modules.h"

#include <errno.h>
#include <unistd.h>

/* Its members are read by other threads while a new pipe is made. */
typedef struct {
    atomic_int number;
    _Atomic dev_t device;
    _Atomic ino_t inode;
} End;

static End ends[2] = {{-1}, {-1}};

static bool is_lost(const End *end) {
    return !descriptor_is_intact(&(Descriptor){end->number, end->device, end->inode});
}

static int open_pipe(int numbers[2], int flags) {
    int low[2];
    bool is_open = pipe2(low, flags) == 0;
    for (int i = 0; i < 2; i++) {
        Descriptor end = is_open ? descriptor_note(descriptor_move_up(low[i])) : NO_DESCRIPTOR;
        ends[i].device = end.device;
        ends[i].inode = end.inode;
        ends[i].number = numbers[i] = end.number;
    }
    return is_open ? 0 : -1;
}

/* Each test starts with a read, and makes a new pipe if that fails. */
static ssize_t read_unless_lost(int file, void *bytes, size_t size) {
    if (file != ends[0].number || !(is_lost(&ends[0]) || is_lost(&ends[1])))
        return read(file, bytes, size);
    errno = EBADF;
    return -1;
}

static int close_unless_lost(int file) {
    for (int i = 0; i < 2; i++)
        if (file == ends[i].number && is_lost(&ends[i]))
            return 0;
    return close(file);
}

void unwind_pipe_guard(const void *function) {
    modules_refresh();
    const Module *module = module_containing((uint64_t)function);
    Dynamic dynamic;
    if (!module || !dynamic_read(&dynamic, module))
        return;
    import_replace(&dynamic, "pipe2", (void *)open_pipe);
    import_replace(&dynamic, "read", (void *)read_unless_lost);
    import_replace(&dynamic, "close", (void *)close_unless_lost);
}
