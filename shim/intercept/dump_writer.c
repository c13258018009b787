#include "shim/intercept/dump_writer.h"

#include "common/tracer.h"
#include "shim/base/clock.h"
#include "shim/base/import_slots.h"
#include "shim/base/text.h"
#include "shim/device/dump_setup.h"
#include "shim/intercept/dump_deadline.h"
#include "shim/state/dump.h"
#include "shim/state/journal.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

enum {
    LEAVING_MS = 20
};

static const char WRITER[] = "libcudadebugger.so";
static atomic_bool was_asked_for, is_for_our_dump;

bool is_dump_writer(const Dynamic *dynamic) {
    return starts_with(dynamic->soname, WRITER);
}

/* With work in flight and no debugger, the load is the first sign of a fault. A launch that runs
 * while the writer sets itself up crashes in it, so new calls are held back, and those under way
 * get time to leave the driver. */
void *route_drivers_dlopen(void **arguments) {
    const char *path = arguments[0];
    if (!path || !strstr(path, WRITER) || atomic_exchange(&was_asked_for, true))
        return (void *)dlopen;
    is_for_our_dump = dumps_are_on() && tracer_of_thread() == TRACER_NONE;
    if (is_for_our_dump && journal_has_unfinished()) {
        dump_expect();
        pause_ms(LEAVING_MS);
    }
    return (void *)dlopen;
}

/* The writer's thread outlives the dump, and can crash as a destructor stops it. */
static int drop_destructor(void (*destructor)(void *), void *object, void *module) {
    (void)destructor;
    (void)object;
    (void)module;
    return 0;
}

void dump_writer_attach(const Dynamic *dynamic) {
    if (dynamic->module->origin == ORIGIN_DRIVER && dumps_are_wanted()) {
        import_replace(dynamic, "dlopen", (void *)drivers_dlopen);
        dump_deadline_attach_driver(dynamic);
    } else if (is_for_our_dump && is_dump_writer(dynamic)) {
        import_replace(dynamic, "__cxa_atexit", (void *)drop_destructor);
        dump_deadline_attach_writer(dynamic);
    }
}
