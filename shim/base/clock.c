#include "shim/base/clock.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

uint64_t clock_ns(void) {
    return nanoseconds(CLOCK_MONOTONIC);
}

uint64_t clock_ms(void) {
    return clock_ns() / MILLISECOND + 1;
}

uint64_t clock_wall_us(void) {
    return nanoseconds(CLOCK_REALTIME) / MICROSECOND;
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
