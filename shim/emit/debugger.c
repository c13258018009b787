#include "shim/emit/debugger.h"

#include "shim/base/clock.h"
#include "shim/base/self.h"
#include "shim/base/text.h"
#include "shim/emit/emit.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <unistd.h>

void debugger_wait(void) {
    if (process_is_traced()) {
        raise(SIGTRAP);
        return;
    }
    struct utsname system;
    /* Yama otherwise admits only a debugger that started the process. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    emit_notice(phrase("waiting for a debugger; on %s, run: gdb -p %d",
                       uname(&system) == 0 ? system.nodename : "this host", (int)getpid())
                    .text);
    while (!process_is_traced())
        pause_ms(50);
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
}
