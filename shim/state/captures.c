#include "shim/state/captures.h"

#include "shim/api/driver.h"
#include "shim/base/lock.h"
#include "shim/base/map.h"

#include <stdatomic.h>

static Map captures = MAP_OF(Capture);
static uint64_t last_serial;
static atomic_size_t active_count;
static _Thread_local Capture last_failed;

static const void *this_thread(void) {
    return &last_failed;
}

static uint64_t key_of(uint64_t stream) {
    return stream == STREAM_PER_THREAD ? (uint64_t)this_thread() : stream;
}

void captures_beginning(void) {
    active_count++;
}

void captures_begun(uint64_t stream, StackId stack, bool succeeded) {
    lock_take(LOCK_CAPTURES);
    if (!succeeded || map_find(&captures, key_of(stream)))
        active_count--;
    Capture *capture = succeeded ? map_put(&captures, key_of(stream)) : NULL;
    if (capture)
        *capture = (Capture){.serial = ++last_serial, .thread = this_thread(), .began = stack};
    lock_drop(LOCK_CAPTURES);
}

void captures_end(uint64_t stream, bool succeeded) {
    lock_take(LOCK_CAPTURES);
    const Capture *capture = map_find(&captures, key_of(stream));
    if (capture) {
        last_failed = succeeded ? (Capture){0} : *capture;
        map_remove(&captures, key_of(stream));
        active_count--;
    }
    lock_drop(LOCK_CAPTURES);
}

bool captures_active(void) {
    return active_count != 0;
}

bool stream_is_captured(uint64_t stream) {
    return captures_active() && driver_stream_is_capturing(stream);
}

static bool is_likelier(const Capture *capture, const Capture *other) {
    bool ours = capture->thread == this_thread();
    return ours != (other->thread == this_thread()) ? ours : capture->serial > other->serial;
}

static const Capture *likeliest(void) {
    const Capture *best = NULL;
    size_t cursor = 0;
    for (const Capture *capture; (capture = map_next(&captures, &cursor));)
        if (!best || is_likelier(capture, best))
            best = capture;
    return best;
}

bool capture_behind(uint64_t stream, bool just_ended, Capture *found) {
    lock_take(LOCK_CAPTURES);
    const Capture *capture = map_find(&captures, key_of(stream));
    if (!capture)
        capture = just_ended && last_failed.serial ? &last_failed : likeliest();
    if (capture)
        *found = *capture;
    lock_drop(LOCK_CAPTURES);
    return capture;
}

bool capture_that_failed(Capture *found) {
    *found = last_failed;
    return found->serial;
}

void capture_update(const Capture *capture) {
    lock_take(LOCK_CAPTURES);
    size_t cursor = 0;
    for (Capture *stored; (stored = map_next(&captures, &cursor));)
        if (stored->serial == capture->serial)
            *stored = *capture;
    lock_drop(LOCK_CAPTURES);
}
