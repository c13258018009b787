/* The ways in which the process and its modules start and end. */
#include "shim/base/linker.h"
#include "shim/base/loader_lock.h"
#include "shim/base/lock.h"
#include "shim/emit/run.h"
#include "shim/intercept/attach.h"
#include "shim/intercept/export.h"
#include "shim/intercept/signals.h"
#include "shim/intercept/uncached.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef void Exit(int status);

EXPORT void __gmon_start__(void);
EXPORT const char *__asan_default_options(void);
void *route_start_main(void **arguments);

static void *_Atomic next_exit;

/* glibc lets a handler call exit again, and goes on with the remaining handlers. */
static void finish(int status, void *unused) {
    (void)unused;
    int final_status = run_finish(status, true);
    if (final_status != status)
        exit(final_status);
}

/* Handlers run in reverse, so one that is registered before main runs after all destructors. */
__attribute__((constructor)) static void start(void) {
    int saved_errno = errno;
    signals_prepare();
    linker_next(&next_exit, "_exit");
    if (run_start()) {
        loader_lock_watch();
        uncached_set_variables();
        attach_all();
        on_exit(finish, NULL);
    }
    errno = saved_errno;
}

/* The _init of every module calls this profiling hook, if anything defines it. Unlike a wrapper of
 * dlopen, it runs before the module's constructors and does not change whose RPATH is searched. */
EXPORT void __gmon_start__(void) {
    int saved_errno = errno;
    if (environ && !lock_held_here() && run_start())
        attach_loaded((uint64_t)__builtin_return_address(0));
    errno = saved_errno;
}

/* Every program needs __libc_start_main, so exporting it keeps the library under --as-needed. */
void *route_start_main(void **arguments) {
    static void *_Atomic next;
    (void)arguments;
    return linker_next(&next, "__libc_start_main");
}

/* GCC's ASan otherwise refuses to start behind any preloaded library. */
EXPORT const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}

static _Noreturn void exit_at_once(int status) {
    status = run_finish(status, false);
    ((Exit *)linker_next(&next_exit, "_exit"))(status);
    __builtin_trap();
}

EXPORT void _exit(int status) {
    exit_at_once(status);
}

EXPORT void _Exit(int status) {
    exit_at_once(status);
}
