#include "tests/sim/driver/trigger.h"

#include "tests/sim/driver/fault.h"
#include "tests/sim/driver/work.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char path[DUMP_PATH_SIZE];
static int descriptor;
static pid_t owner;

static void remove_pipe(void) {
    if (getpid() == owner)
        unlink(path);
}

static void *await_requests(void *first_context) {
    for (char byte; read(descriptor, &byte, 1) == 1;) {
        driver_lock();
        struct context *context = first_context;
        const struct launch *launch = work_running_kernel(&context);
        if (context->active)
            fault_request_dump(context, launch);
        driver_unlock();
    }
    return NULL;
}

void trigger_start(struct context *context) {
    if (owner || !context->dumps.on_trigger)
        return;
    dump_settings_expand(path, context->dumps.pipe);
    if (mkfifo(path, 0600) != 0)
        return;
    owner = getpid();
    atexit(remove_pipe);
    descriptor = open(path, O_RDWR | O_CLOEXEC);
    driver_start_thread(await_requests, context);
}
