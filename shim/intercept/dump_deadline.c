#include "shim/intercept/dump_deadline.h"

#include "shim/base/heap.h"
#include "shim/base/import_slots.h"
#include "shim/device/dump_setup.h"
#include "shim/device/halt.h"
#include "shim/emit/watch.h"
#include "shim/state/dump.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/ioctl.h>

/* NV_IOCTL_MAGIC and NV_ESC_RM_CONTROL. What else the writer asks, it needs to clean up. */
enum {
    REQUEST_TYPE = 'F',
    REQUEST_CONTROL = 0x2a
};

typedef struct {
    void *(*routine)(void *);
    void *argument;
} Start;

static _Thread_local bool is_writers;
static atomic_bool gave_up;

static void *start_marked(void *block) {
    Start start = *(Start *)block;
    heap_release(block, sizeof start);
    is_writers = true;
    return start.routine(start.argument);
}

static int create_thread(pthread_t *thread, const pthread_attr_t *attributes,
                         void *(*routine)(void *), void *argument) {
    Start *start = heap_allocate(sizeof *start);
    if (!start)
        return pthread_create(thread, attributes, routine, argument);
    *start = (Start){routine, argument};
    int error = pthread_create(thread, attributes, start_marked, start);
    if (error)
        heap_release(start, sizeof *start);
    return error;
}

static void give_up(void) {
    if (atomic_exchange(&gave_up, true))
        return;
    dumps_excuse_slowness();
    halt_choose();
    dump_end();
    watch_wake();
}

static int pass_request(int descriptor, unsigned long request, void *argument) {
    if (!is_writers || _IOC_TYPE(request) != REQUEST_TYPE || _IOC_NR(request) != REQUEST_CONTROL ||
        !(gave_up || dump_is_overdue()))
        return ioctl(descriptor, request, argument);
    give_up();
    errno = EIO;
    return -1;
}

void dump_deadline_attach_driver(const Dynamic *driver) {
    import_replace(driver, "ioctl", (void *)pass_request);
}

void dump_deadline_attach_writer(const Dynamic *writer) {
    import_replace(writer, "pthread_create", (void *)create_thread);
}
