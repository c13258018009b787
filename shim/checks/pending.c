#include "shim/checks/pending.h"

#include "shim/base/hot.h"
#include "shim/base/lock.h"
#include "shim/base/reserve.h"
#include "shim/state/alerts.h"

typedef struct Pending {
    struct Pending *next;
    Finding *finding;
    StackId stack;
} Pending;

static Pending *first, **end = &first;

COLD void pending_add(Finding *finding, StackId stack) {
    Pending *entry =
        finding && !finding_is_in_doubt(finding) ? reserve_allocate(sizeof *entry) : NULL;
    if (!entry) {
        finding_release(finding);
        return;
    }
    *entry = (Pending){.finding = finding, .stack = stack};
    lock_take(LOCK_PENDING);
    *end = entry;
    end = &entry->next;
    alert_raise(ALERT_PENDING);
    lock_drop(LOCK_PENDING);
}

void pending_notice(const char *message) {
    pending_add(finding_new(NULL, PROVEN, "%s", message), 0);
}

Finding *pending_take(StackId *stack) {
    lock_take(LOCK_PENDING);
    Pending *entry = first;
    first = entry ? entry->next : NULL;
    if (!first) {
        end = &first;
        alert_clear(ALERT_PENDING);
    }
    lock_drop(LOCK_PENDING);
    if (!entry)
        return NULL;
    Finding *finding = entry->finding;
    *stack = entry->stack;
    reserve_release(entry, sizeof *entry);
    return finding;
}
