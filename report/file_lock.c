#include "report/file_lock.h"

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/file.h>

enum {
    LONGEST_PAUSE_MS = 256
};

/* It keeps waking, since the library takes a helper that only sleeps for one that is stuck. */
bool file_lock(int file) {
    for (int pause = 1; flock(file, LOCK_EX | LOCK_NB) != 0;) {
        if (errno != EWOULDBLOCK && errno != EINTR)
            return false;
        poll(NULL, 0, pause);
        pause *= pause < LONGEST_PAUSE_MS ? 2 : 1;
    }
    return true;
}
