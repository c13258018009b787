#include "shim/intercept/dump_writer.h"

#include "common/tracer.h"
#include "shim/base/clock.h"
#include "shim/base/import_slots.h"
#include "shim/base/text.h"
#include "shim/device/dump_setup.h"
#include "shim/state/dump.h"
#include "shim/state/journal.h"

enum {
    LEAVING_MS = 20
};

bool is_dump_writer(const Dynamic *dynamic) {
    return starts_with(dynamic->soname, "libcudadebugger.so");
}

/* Its thread outlives the dump, and would use what the destructors have freed. */
static int drop_destructor(void (*destructor)(void *), void *object, void *module) {
    (void)destructor;
    (void)object;
    (void)module;
    return 0;
}

/* With work in flight and no debugger, the load is the first sign of a fault. A call that runs
 * while the writer sets itself up can crash, so new ones are held back, and those under way get
 * time to leave the driver. */
void dump_writer_attach(const Dynamic *dynamic) {
    if (!is_dump_writer(dynamic) || !dumps_are_on() || tracer_of_thread() != TRACER_NONE)
        return;
    import_replace(dynamic, "__cxa_atexit", (void *)drop_destructor);
    if (!journal_has_unfinished())
        return;
    dump_expect();
    pause_ms(LEAVING_MS);
}
