#include "shim/emit/fault_report.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/base/settings.h"
#include "shim/checks/suspects.h"
#include "shim/device/dump_setup.h"
#include "shim/emit/emit.h"
#include "shim/emit/kept_dump.h"
#include "shim/emit/run_errors.h"
#include "shim/state/dump.h"
#include "shim/state/faults.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    REPORT_PATIENCE_MS = 30000,
    TRIGGER_PATIENCE_MS = 5000
};

/* Returns the dump's descriptor, or -1, for finish_with. */
static int read_dump(Culprits *culprits, bool is_hang) {
    int dump = dump_take();
    *culprits = (Culprits){0};
    if (dump >= 0)
        culprits_read(culprits, dump, is_hang);
    return dump;
}

static void finish_with(int dump, const GpuFault *fault) {
    if (settings()->keep_dump[0])
        keep_dump(dump, fault->no_dump);
    if (dump >= 0)
        close(dump);
}

static bool print(Finding *finding, const Call *call, StackId stack) {
    bool is_new_error = finding && emit_finding(finding, call, stack).is_new_error;
    finding_release(finding);
    return is_new_error;
}

static bool print_fault(GpuFault *fault, bool in_haste) {
    if (!in_haste)
        dump_await();
    fault->time = dump_time() ? dump_time() : fault->time;
    fault->no_dump = dump_is_in_progress() ? "the process was ended before the core dump that "
                                             "gives the device line was written"
                                           : dumps_excuse();
    if (fault->device < 0 && driver_device_count() == 1)
        fault->device = 0;
    Culprits culprits;
    int dump = read_dump(&culprits, false);
    StackId stack;
    Finding *finding = explain_fault(fault, culprits.count ? culprits.items : NULL, &stack);
    culprits_release(&culprits);
    bool is_new_error = print(finding, fault->call, stack);
    finish_with(dump, fault);
    return is_new_error;
}

/* A signal that ends the process waits for the report, which it cannot do on the report's thread.
 */
static sigset_t defer_endings(void) {
    sigset_t endings;
    sigset_t saved;
    sigemptyset(&endings);
    for (const int *number = ENDING_SIGNALS; *number; number++)
        sigaddset(&endings, *number);
    pthread_sigmask(SIG_BLOCK, &endings, &saved);
    return saved;
}

bool report_fault(GpuFault fault, bool in_haste) {
    if (!fault_claim(fault.device)) {
        if (!in_haste)
            wait_until(fault_reports_are_done, REPORT_PATIENCE_MS);
        return false;
    }
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    sigset_t saved = defer_endings();
    bool is_new_error = print_fault(&fault, in_haste);
    fault_report_done();
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    if (is_new_error)
        run_after_error();
    return true;
}

void announce_fault(uint64_t context) {
    Suspects *suspects = suspects_find(context, NULL);
    Text line = {0};
    text_add(&line, "the GPU has faulted, and a report will follow");
    if (suspects && suspects->count) {
        const Work *work = suspects->items[0].work;
        Text location = emit_location(&(Finding){.id = "gpu-fault"}, work->stack);
        text_format(&line, "; of %s in flight, the first suspect is %s%s%s",
                    counted(suspects->launches, "operation").text, work_words(work).text,
                    location.length ? " from " : "", text_string(&location));
        text_release(&location);
    }
    emit_notice(text_string(&line));
    text_release(&line);
    suspects_release(suspects);
}

/* The dump ends the kernels, and the failures that follow belong to this report. */
void report_hang(const Wait *wait, int device) {
    GpuFault hang = {.context = wait->context,
                     .device = device,
                     .time = clock_wall_us(),
                     .stack = wait->stack,
                     .no_dump = dumps_excuse()};
    bool claimed = dumps_are_on() && fault_claim(-1);
    bool dumped = claimed && dumps_trigger() && wait_until(dump_has_begun, TRIGGER_PATIENCE_MS);
    dump_await();
    Culprits culprits;
    int dump = read_dump(&culprits, true);
    bool is_new_error = false;
    for (size_t i = 0; i == 0 || i < culprits.count; i++) {
        StackId stack;
        Finding *finding =
            explain_hang(&hang, wait, culprits.count ? &culprits.items[i] : NULL, &stack);
        if (dumped)
            finding_detail(finding, "reading the GPU's state has ended its kernels, and calls now "
                                    "fail");
        is_new_error |= print(finding, NULL, stack);
    }
    culprits_release(&culprits);
    finish_with(dump, &hang);
    if (claimed && !dumped)
        fault_forget(-1);
    if (claimed)
        fault_report_done();
    if (is_new_error)
        run_after_error();
}
