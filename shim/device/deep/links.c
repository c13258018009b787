#include "shim/device/deep/links.h"

#include "shim/api/driver.h"
#include "shim/api/fault_statuses.h"
#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/checks/pending.h"
#include "shim/device/deep/memory.h"
#include "shim/device/own_pinned.h"
#include "shim/device/races.h"
#include "shim/device/unwritten/unwritten.h"
#include "shim/state/alerts.h"

enum {
    REGISTER_FOR_DEVICE = 2,
    MISS_LIMIT = 8
};

/* What one try has got is kept for the next. */
static bool set_up(Station *station) {
    uint64_t context = station->context;
    uint64_t mailbox = 0;
    if (!station->state)
        station->state = deep_allocate(context, sizeof(DeepState));
    if (station->state && !station->new_mailbox)
        station->new_mailbox = own_pinned_new(sizeof(DeepMailbox), REGISTER_FOR_DEVICE);
    if (!station->new_mailbox ||
        DRIVER_CALL(cuMemHostGetDevicePointer_v2, (uint64_t)&mailbox,
                    (uint64_t)station->new_mailbox, 0) != STATUS_SUCCESS ||
        !deep_fill(context, station->state, 0, sizeof(DeepState)) ||
        !deep_write(context, station->state + offsetof(DeepState, mailbox), &mailbox,
                    sizeof mailbox))
        return false;
    station->mailbox = station->new_mailbox;
    return true;
}

static DeepLink link_for(const Rewritten *module, Station *station) {
    DeepLink link = {.state = station->state, .module = module->number};
    link.races = races_pool_for(module, station->context, &station->races);
    link.unwritten = unwritten_directory(station->context);
    return link;
}

static Linking linking_of(const Rewritten *module, const Station *station) {
    lock_take(LOCK_DEEP);
    const Linking *known = map_find(&station->linked, module->number);
    Linking linking = known ? *known : (Linking){0};
    lock_drop(LOCK_DEEP);
    return linking;
}

static void note_try(const Rewritten *module, Station *station, bool is_written) {
    lock_take(LOCK_DEEP);
    Linking *linking = map_put(&station->linked, module->number);
    if (linking) {
        linking->is_written |= is_written;
        linking->misses += !is_written;
    }
    lock_drop(LOCK_DEEP);
}

static bool write_link(const Rewritten *module, Station *station, uint64_t address) {
    if (linking_of(module, station).is_written)
        return true;
    if (!station->mailbox && !set_up(station))
        return false;
    DeepLink link = link_for(module, station);
    if (!deep_write(station->context, address, &link, sizeof link))
        return false;
    note_try(module, station, true);
    return true;
}

static void complain(const Station *station) {
    static atomic_bool of_memory, of_delay;
    if (alert_is_raised(ALERT_FAULT) || status_is_sticky(driver_context_status()))
        return;
    bool lacks_memory = !station->new_mailbox;
    if (!atomic_exchange(lacks_memory ? &of_memory : &of_delay, true))
        pending_notice(lacks_memory ? "there is no memory for MODE=deep, which needs 18 MiB on the "
                                      "GPU; until there is, kernels run without its checks"
                                    : "the GPU is too busy to set up MODE=deep; until it has time, "
                                      "some kernels run without its checks");
}

/* A module with nothing to check has no link. One that cannot be loaded fails its launch too. */
static COLD bool link_first_time(const Rewritten *module, Station *station) {
    uint64_t address;
    uint64_t size;
    if (!rewritten_variable(module, DEEP_LINK_NAME, &address, &size) || size != sizeof(DeepLink)) {
        note_try(module, station, false);
        return false;
    }
    bool has_turn = turn_take(&station->setup_turn);
    bool is_written = has_turn && write_link(module, station, address);
    if (has_turn)
        turn_end(&station->setup_turn);
    if (!is_written) {
        complain(station);
        unwritten_give_up(station->context);
    }
    return is_written;
}

Station *link_module(const Rewritten *module, uint64_t context) {
    Station *station = station_open(context);
    ContextEntry entry;
    Linking linking = station ? linking_of(module, station) : (Linking){0};
    if (!station || linking.is_written)
        return station;
    if (linking.misses >= MISS_LIMIT || !context_enter(context, &entry))
        return NULL;
    bool is_written = link_first_time(module, station);
    context_leave(&entry);
    return is_written ? station : NULL;
}
