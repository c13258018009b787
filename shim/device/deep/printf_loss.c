#include "shim/device/deep/printf_loss.h"

#include "shim/api/driver.h"
#include "shim/base/clock.h"
#include "shim/checks/pending.h"
#include "shim/checks/printf_overflow.h"
#include "shim/device/deep/stations.h"
#include "shim/device/own_waits.h"
#include "shim/state/faults.h"
#include "shim/state/journal.h"
#include "shim/state/printed.h"

enum {
    LIMIT_PRINTF_BUFFER = 1,
    SILENCE_MS = 250, /* the driver's thread looks more often than this */
    SILENCE_ROUNDS = 20,
    WARNING_LIMIT = 8
};

static Turn turn;
static uint64_t settled_messages, settled_serial;
static unsigned warnings;
static bool is_miscounting; /* this driver writes its messages in another way */

static uint64_t unsettled_in(const Station *station) {
    const DeepMailbox *mailbox = station->mailbox;
    return mailbox ? __atomic_load_n(&mailbox->printed.messages, __ATOMIC_ACQUIRE) -
                         station->settled.messages
                   : 0;
}

static uint64_t unsettled(void) {
    uint64_t messages = 0;
    for (const Station *station = stations_first(); station; station = station->next)
        messages += unsettled_in(station);
    return messages;
}

/* Call while no kernel runs, or a message may be heard before this and counted after. */
static void settle(uint64_t serial) {
    settled_messages = printed_messages();
    settled_serial = serial;
    for (Station *station = stations_first(); station; station = station->next)
        if (station->mailbox)
            station->settled = station->mailbox->printed;
}

static uint64_t limit_of(Station *station) {
    uint64_t limit = 0;
    ContextEntry entry;
    if (!station_begin_visit(station))
        return 0;
    if (context_enter(station->context, &entry)) {
        DRIVER_CALL(cuCtxGetLimit, (uint64_t)&limit, LIMIT_PRINTF_BUFFER);
        context_leave(&entry);
    }
    station_end_visit(station);
    return limit;
}

static bool find_crowded_buffer(PrintfOverflow *overflow) {
    for (Station *station = stations_first(); station; station = station->next) {
        if (!unsettled_in(station))
            continue;
        *overflow = (PrintfOverflow){station->context, settled_serial, .limit = limit_of(station)};
        for (int i = 0; i < PRINTF_ACCOUNT_LIMIT; i++) {
            overflow->counts.bytes[i] =
                station->mailbox->printed.bytes[i] - station->settled.bytes[i];
            overflow->bytes += overflow->counts.bytes[i];
        }
        if (overflow->limit && overflow->bytes > overflow->limit)
            return true;
    }
    return false;
}

static uint64_t heard(void) {
    return printed_messages() - settled_messages;
}

/* Not every wait empties the buffer of every context. */
static bool output_stops_short_of(uint64_t messages) {
    for (int round = 0; round < SILENCE_ROUNDS && heard() < messages; round++) {
        uint64_t before = heard();
        pause_ms(SILENCE_MS);
        if (heard() == before && !printed_is_busy())
            return before > 0;
    }
    return false;
}

static void warn(PrintfOverflow *overflow, uint64_t messages) {
    StackId stack;
    overflow->messages = messages;
    overflow->lost = messages - heard();
    Finding *finding = printf_overflow_finding(overflow, &stack);
    pending_add(finding, stack);
    warnings++;
}

/* `serial` is that of the last launch, and all have ended. */
static void account(uint64_t serial, bool is_flushed) {
    uint64_t messages = unsettled();
    PrintfOverflow overflow;
    if (heard() < messages && !find_crowded_buffer(&overflow))
        is_miscounting = is_flushed && journal_last_launch() == serial;
    else if (output_stops_short_of(messages) && journal_last_launch() == serial)
        warn(&overflow, messages);
    if (journal_last_launch() == serial)
        settle(serial);
}

static bool has_ended(const Work *work, void *state) {
    bool *all_have = state;
    *all_have = work->finished || !work->kernel;
    return *all_have;
}

static bool kernels_have_ended(void) {
    bool all_have = true;
    if (journal_has_unfinished())
        journal_visit_recent(UINT64_MAX, has_ended, &all_have);
    return all_have;
}

static void look(bool (*is_at_rest)(void), bool is_flushed) {
    uint64_t serial = journal_last_launch();
    if (faults_happened() || !is_at_rest() || !turn_take(&turn))
        return;
    if (!is_miscounting && warnings < WARNING_LIMIT)
        account(serial, is_flushed);
    else
        settle(serial);
    turn_end(&turn);
}

static bool has_one_context(void) {
    const Station *first = stations_first();
    return first && !first->next && first->context == driver_current_context();
}

void printf_loss_after(const Call *call) {
    OperationKind kind = call->operation->kind;
    if (call->status != STATUS_SUCCESS || kind == OP_LAUNCH || !unsettled())
        return;
    if (kind == OP_WAIT_CONTEXT || kind == OP_WAIT_STREAM || kind == OP_WAIT_EVENT ||
        kind == OP_FREE || (call_moves_data(call) && !call_is_async(call)))
        look(kernels_have_ended, kind == OP_WAIT_CONTEXT && has_one_context());
}

/* The context need not be current. The wait returns at once, and empties the buffer. */
static bool empties_if_idle(void) {
    ContextEntry entry;
    const Station *station = stations_first();
    if (!station || station->next || !context_enter(station->context, &entry))
        return kernels_have_ended();
    bool is_idle = own_wait_for_idle(0) && driver_synchronize() == STATUS_SUCCESS;
    context_leave(&entry);
    return is_idle;
}

void printf_loss_before_teardown(const Call *call) {
    for (const Station *station = stations_first(); station; station = station->next)
        if (unsettled_in(station) && station_is_ended_by(station, call))
            look(empties_if_idle, false);
}
