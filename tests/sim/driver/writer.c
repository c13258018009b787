#include "tests/sim/driver/writer.h"

#include "tests/sim/driver/switches.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CONTROL_REQUEST 0xc020462aUL

typedef void *RunOnOwnThread(void *(*routine)(void *));

static RunOnOwnThread *_Atomic run_on_own_thread;
static atomic_bool is_half_ready;

void writer_set_up(void) {
    void *library = dlopen("libcudadebugger.so.1", RTLD_NOW);
    long milliseconds = switch_number("SIM_WRITER_SETUP_MS", 0, 1, 600000);
    is_half_ready = milliseconds > 0;
    usleep(1000 * milliseconds);
    if (library)
        run_on_own_thread = (RunOnOwnThread *)dlsym(library, "cudbgRunOnOwnThread");
    is_half_ready = false;
}

void writer_tell_of_work(void) {
    if (is_half_ready)
        raise(SIGSEGV);
}

// There is no device to ask, so EBADF stands for success.
static void *make_requests(void *unused) {
    static char failure;
    for (long left = switch_number("SIM_DUMP_REQUESTS", 10, 0, 1000000); left > 0; left--)
        if (ioctl(-1, CONTROL_REQUEST, NULL) != 0 && errno != EBADF)
            return &failure;
    return NULL;
}

bool writer_read_gpu(void) {
    return !run_on_own_thread || !run_on_own_thread(make_requests);
}
