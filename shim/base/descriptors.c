#include "shim/base/descriptors.h"

#include <fcntl.h>
#include <sys/stat.h>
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

Descriptor descriptor_note(int file) {
    struct stat status;
    return fstat(file, &status) == 0 ? (Descriptor){file, status.st_dev, status.st_ino}
                                     : NO_DESCRIPTOR;
}

bool descriptor_is_intact(const Descriptor *descriptor) {
    Descriptor now = descriptor_note(descriptor->number);
    return now.number >= 0 && now.device == descriptor->device && now.inode == descriptor->inode;
}

void descriptor_close(Descriptor *descriptor) {
    if (descriptor_is_intact(descriptor))
        close(descriptor->number);
    *descriptor = NO_DESCRIPTOR;
}
