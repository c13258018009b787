#include "shim/emit/run_errors.h"

#include "shim/base/hot.h"
#include "shim/base/settings.h"
#include "shim/checks/pending.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/answers.h"
#include "shim/emit/debugger.h"
#include "shim/emit/emit.h"
#include "shim/emit/offences.h"
#include "shim/emit/run_summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int failure_status(void) {
    return settings()->exit_code == OPTION_UNSET ? EXIT_FAILURE : settings()->exit_code;
}

/* fflush(NULL) would wait for any thread that is blocked in a read. */
static void flush_unless_busy(FILE *stream) {
    if (ftrylockfile(stream) != 0)
        return;
    fflush_unlocked(stream);
    funlockfile(stream);
}

void run_after_error(void) {
    switch (settings()->on_error) {
    case ON_ERROR_EXIT:
        /* The program's exit handlers would run into the error again, or hang on it. */
        run_summarize();
        dumps_clean_up();
        flush_unless_busy(stdout);
        flush_unless_busy(stderr);
        syscall(SYS_exit_group, failure_status());
        break;
    case ON_ERROR_ABORT:
        run_summarize();
        abort();
    case ON_ERROR_TRAP:
        debugger_trap();
        break;
    case ON_ERROR_WAIT:
        debugger_wait();
        break;
    default:
        break;
    }
}

COLD void run_report_pending(void) {
    StackId stack;
    for (Finding *finding; (finding = pending_take(&stack));) {
        Emitted emitted = {0};
        if (finding->id)
            emitted = emit_finding(finding, NULL, stack);
        else
            emit_notice(text_string(&finding->message));
        finding_release(finding);
        if (emitted.is_new_error)
            run_after_error();
    }
}

COLD void run_report_offences(bool have_ended) {
    if (settings()->mode != MODE_DEEP)
        return;
    answers_own_up();
    offences_pass_all(have_ended);
    run_report_pending();
}
