#include "shim/base/clock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static uint64_t microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t clock_ms(void) {
    return microseconds(CLOCK_MONOTONIC) / 1000 + 1;
}

uint64_t clock_wall_us(void) {
    return microseconds(CLOCK_REALTIME);
}

/* glibc's nanosleep would let the thread be cancelled inside the library. */
void pause_ms(unsigned duration) {
    syscall(SYS_nanosleep, &(struct timespec){duration / 1000, duration % 1000 * 1000000L}, NULL);
}

bool wait_until(bool (*holds)(void), unsigned patience_ms) {
    for (uint64_t end = clock_ms() + patience_ms; !holds(); pause_ms(1))
        if (clock_ms() > end)
            return false;
    return true;
}
