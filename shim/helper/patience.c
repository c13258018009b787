#include "shim/helper/patience.h"

#include "shim/base/clock.h"
#include "shim/base/memory_map.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>

enum {
    ROUND_MS = 500,
    IDLE_LIMIT_MS = 10000
};

/* One whose clock cannot be read gets the benefit of the doubt. */
static bool has_worked(Patience *patience) {
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(patience->helper, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return true;
    uint64_t before = patience->work_ns;
    patience->work_ns = (uint64_t)used.tv_sec * SECOND + (uint64_t)used.tv_nsec;
    return patience->work_ns != before;
}

static bool waits_for_cpu_or_disk(pid_t helper) {
    Text status = memory_map_read(phrase("/proc/%d/stat", (int)helper).text);
    const char *past_name = strrchr(text_string(&status), ')');
    bool waits = past_name && (starts_with(past_name, ") R") || starts_with(past_name, ") D"));
    text_release(&status);
    return waits;
}

/* The program's timers may cut every round short, and time that it spends stopped does not count.
 */
int patience_wait(Patience *patience, int file, short event) {
    uint64_t start = clock_ms();
    if (poll(&(struct pollfd){file, event, 0}, 1, ROUND_MS) > 0)
        return 0;
    uint64_t round = clock_ms() - start;
    round = round < ROUND_MS ? round : ROUND_MS;
    patience->waited_ms += round;
    patience->idle_ms = has_worked(patience) ? 0 : patience->idle_ms + round;
    if (patience->idle_ms >= IDLE_LIMIT_MS && waits_for_cpu_or_disk(patience->helper))
        patience->idle_ms = 0;
    bool is_over = patience->idle_ms >= IDLE_LIMIT_MS || patience->waited_ms >= patience->limit_ms;
    return is_over ? ETIMEDOUT : 0;
}
