#include "shim/base/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    HIGH_DESCRIPTOR = 700
};

int descriptor_move_up(int file) {
    int moved = fcntl(file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (moved < 0)
        moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

int descriptors_open_pipe(int ends[2], int flags) {
    int low[2];
    if (pipe2(low, flags) != 0)
        return -1;
    ends[0] = descriptor_move_up(low[0]);
    ends[1] = descriptor_move_up(low[1]);
    return 0;
}
