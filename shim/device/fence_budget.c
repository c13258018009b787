#include "shim/device/fence_budget.h"

#include "shim/api/driver.h"
#include "shim/base/settings.h"
#include "shim/checks/pending.h"
#include "shim/device/vmm.h"

/* Fences may waste one part in this many of what would be free without them. */
enum {
    SHARE = 16
};

static struct {
    _Atomic uint64_t spent;
    _Atomic uint64_t refused; /* since the last block that was afforded */
} budgets[VMM_DEVICE_LIMIT];

void budget_announce_shortage(uint64_t size) {
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        pending_notice(phrase("MODE=guard cannot spare the device memory to fence an allocation "
                              "of %s; it has no fence, and nor have later ones while memory is "
                              "short",
                              counted(size, "byte").text)
                           .text);
}

bool budget_charge(const Fence *fence) {
    if (!fence->waste)
        return true;
    uint64_t free;
    uint64_t total;
    if (!driver_memory_info(&free, &total))
        return false;
    uint64_t spent = budgets[fence->device].spent += fence->waste;
    uint64_t left = free > fence->length ? free - fence->length : 0;
    if (spent <= (left + spent) / SHARE && free >= fence->length) {
        budgets[fence->device].refused = 0;
        return true;
    }
    budget_refund(fence);
    /* A block that does not fit with no fence either gets the driver's error instead. */
    if (!fence->from_pool && fence->size > free && fence->size > fence->waste)
        return false;
    uint64_t refused = budgets[fence->device].refused += fence->waste;
    /* A correct program prints nothing under the preload for merely having many small blocks. */
    if (refused > left || settings()->summary)
        budget_announce_shortage(fence->size);
    return false;
}

void budget_explain_failure(uint64_t size) {
    static atomic_bool said;
    int device = driver_current_device();
    uint64_t spent = device_bit(device) ? budgets[device].spent : 0;
    uint64_t free;
    uint64_t total;
    if (spent && driver_memory_info(&free, &total) && size <= free + spent &&
        !atomic_exchange(&said, true))
        pending_notice(phrase("an allocation of %s ran out of memory while MODE=guard spends %s on "
                              "fences; CUDACHECK_UNFENCED=0-1M gives back those of small blocks",
                              counted(size, "byte").text, counted(spent, "byte").text)
                           .text);
}

void budget_refund(const Fence *fence) {
    budgets[fence->device].spent -= fence->waste;
}
