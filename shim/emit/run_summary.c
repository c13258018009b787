#include "shim/emit/run_summary.h"

#include "common/option_table.h"
#include "shim/base/heap.h"
#include "shim/base/hot.h"
#include "shim/base/mappings.h"
#include "shim/base/self.h"
#include "shim/base/settings.h"
#include "shim/emit/coverage.h"
#include "shim/emit/emit.h"
#include "shim/emit/ledger.h"
#include "shim/emit/profile.h"
#include "shim/state/call_count.h"
#include "shim/state/unwind.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_bool greeted, used_cuda, said_out_of_memory;
static bool is_outermost; /* not a shell or a tool that the checked program started */
static const char *_Atomic stripped_runtime;

static void add_help_line(const char *line, void *help) {
    text_format(help, "%s\n", line);
}

static void print_help(void) {
    Text help = {0};
    options_describe(SPELL_AS_VARIABLE, add_help_line, &help);
    emit_to_standard_error(&help);
    text_release(&help);
}

static void greet(void) {
    if (atomic_exchange(&greeted, true))
        return;
    emit_notices(settings_complaints());
    if (settings()->help)
        print_help();
}

void run_greet(void) {
    if (settings()->summary || settings()->help || settings_complaints()[0])
        is_outermost = !process_maps_file(getppid(), "/libcudacheck.so");
    if (is_outermost)
        greet();
}

static COLD void own_up_to_shortage(void) {
    if (heap_ran_out() && !atomic_exchange(&said_out_of_memory, true))
        emit_notice("the checker ran out of memory; from now on it reports only faults and calls "
                    "that fail");
}

static COLD void note_first_call(void) {
    self_locate();
    unwind_prepare();
    greet();
    if (!atomic_exchange(&used_cuda, true))
        ledger_add("start", "");
}

void run_note_call(void) {
    if (!used_cuda)
        note_first_call();
    if (settings()->summary)
        call_count_add();
    if (heap_ran_out())
        own_up_to_shortage();
}

void run_note_stripped_runtime(const char *path) {
    stripped_runtime = path;
}

void run_summarize(void) {
    /* The routine calls in the child of a fork are only counted. */
    if (!used_cuda && call_count())
        note_first_call();
    coverage_save(false);
    own_up_to_shortage();
    if (settings()->profile)
        profile_print();
    emit_summary(&(Coverage){call_count(), stripped_runtime}, used_cuda, is_outermost);
}

bool run_used_cuda(void) {
    return used_cuda;
}

void run_count_afresh(void) {
    is_outermost = false;
    used_cuda = false;
    call_count_clear();
}
