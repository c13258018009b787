#include "shim/state/dump.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/clock.h"
#include "shim/base/descriptors.h"
#include "shim/state/alerts.h"
#include "shim/state/asserts.h"
#include "shim/state/dump_layout.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MEMFD_CLOSE_ON_EXEC = 1,
    LATE_PATIENCE_MS = 2000
};

static _Atomic uint64_t expected_until, due_at, deadline, ended_at, wall_time;
static atomic_bool has_bytes;
static _Atomic Exception exception;
static atomic_int whole = -1;
static _Atomic dev_t whole_device;
static _Atomic ino_t whole_inode;

/* The writer's own. */
static Descriptor file = {.number = -1};
static uint64_t written, expected, allowed;

/* A write past the process's limit on file sizes would raise SIGXFSZ. */
static void open_file(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    allowed = limit.rlim_cur < DUMP_SIZE_LIMIT ? limit.rlim_cur : DUMP_SIZE_LIMIT;
    int low = (int)syscall(SYS_memfd_create, "GPU core dump", MEMFD_CLOSE_ON_EXEC);
    fchmod(low, S_IRUSR);
    file = descriptor_note(descriptor_move_up(low));
    written = 0;
    expected = 1;
}

static void discard_whole(void) {
    int old = dump_take();
    if (old >= 0)
        close(old);
}

void dump_expect(void) {
    expected_until = clock_ms() + DUMP_SETUP_PATIENCE_MS;
    alert_raise(ALERT_FAULT);
}

void dump_begin(void) {
    if (deadline && !ended_at)
        return;
    discard_whole();
    open_file();
    wall_time = clock_wall_us();
    has_bytes = false;
    due_at = clock_ms() + DUMP_PATIENCE_MS;
    deadline = due_at;
    ended_at = 0;
    expected_until = 0;
    alert_raise(ALERT_FAULT);
}

static bool append(const char *bytes, size_t size) {
    if (size > allowed - written)
        return false;
    for (uint64_t end = written + size; written < end;) {
        ssize_t done = write(file.number, bytes + size - (end - written), end - written);
        if (done <= 0 && errno != EINTR)
            return false;
        written += done > 0 ? (uint64_t)done : 0;
    }
    return true;
}

bool dump_add(const void *bytes, size_t size) {
    if (!descriptor_is_intact(&file) || !append(bytes, size))
        return false;
    has_bytes = true;
    if (written >= expected)
        expected = dump_layout_end(file.number);
    return written < expected;
}

void dump_end(void) {
    if (!deadline || ended_at)
        return;
    if (descriptor_is_intact(&file) && expected && written >= expected) {
        Exception found = dump_layout_exception(file.number);
        if (found != EXCEPTION_OTHER)
            exception = found;
        whole_device = file.device;
        whole_inode = file.inode;
        whole = file.number;
        file = NO_DESCRIPTOR;
    }
    descriptor_close(&file);
    expected_until = 0;
    ended_at = clock_ms();
}

bool dump_is_expected(void) {
    return clock_ms() < expected_until;
}

bool dump_has_begun(void) {
    return deadline;
}

bool dump_is_in_progress(void) {
    return dump_is_expected() || (!ended_at && clock_ms() < deadline);
}

bool dump_is_overdue(void) {
    return deadline && !ended_at && !has_bytes && clock_ms() >= due_at;
}

void dump_await(void) {
    while (dump_is_in_progress())
        pause_ms(1);
}

uint64_t dump_time(void) {
    return wall_time;
}

uint64_t dump_ended_at(void) {
    return ended_at;
}

void dump_stop_hoping(void) {
    uint64_t soon = clock_ms() + LATE_PATIENCE_MS;
    if (!has_bytes && deadline > soon)
        deadline = soon;
    if (expected_until > soon)
        expected_until = soon;
}

uint32_t dump_native_status(uint32_t status) {
    if (status_is_sticky(status))
        dump_stop_hoping();
    if (!(deadline || expected_until) ||
        (status != STATUS_LAUNCH_FAILED && status != STATUS_ILLEGAL_INSTRUCTION))
        return status;
    dump_await();
    if (status == STATUS_LAUNCH_FAILED)
        return exception == EXCEPTION_ASSERT || assert_heard() ? STATUS_ASSERT : status;
    return exception == EXCEPTION_STRAY_JUMP ? STATUS_ILLEGAL_ADDRESS : status;
}

int dump_take(void) {
    int number = atomic_exchange(&whole, -1);
    return descriptor_is_intact(&(Descriptor){number, whole_device, whole_inode}) ? number : -1;
}

void dump_forget(void) {
    alert_clear(ALERT_FAULT);
    discard_whole();
    expected_until = deadline = wall_time = ended_at = 0;
    exception = EXCEPTION_OTHER;
}
