#include "shim/emit/debugger.h"

#include "shim/base/text.h"
#include "shim/emit/emit.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static bool is_traced(void) {
    static const char field[] = "\nTracerPid:";
    char status[1024] = "";
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const char *found = read(file, status, sizeof status - 1) > 0 ? strstr(status, field) : NULL;
    close(file);
    return found && strtol(found + strlen(field), NULL, 10) != 0;
}

void debugger_wait(void) {
    if (is_traced()) {
        raise(SIGTRAP);
        return;
    }
    struct utsname system;
    /* Yama otherwise admits only a debugger that started the process. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    emit_notice(phrase("waiting for a debugger; on %s, run: gdb -p %d",
                       uname(&system) == 0 ? system.nodename : "this host", (int)getpid())
                    .text);
    while (!is_traced())
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
}
