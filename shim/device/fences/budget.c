#include "shim/device/fences/budget.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/checks/pending.h"
#include "shim/device/fences/vmm.h"

#include <stdatomic.h>

/* Fences may waste one part in this many of what would be free without them. */
enum {
    SHARE = 16
};

static _Atomic uint64_t spent_on[VMM_DEVICE_LIMIT];

void budget_announce_shortage(uint64_t size) {
    static atomic_bool said;
    if (!atomic_exchange(&said, true))
        pending_notice(phrase("MODE=guard cannot spare the device memory to fence an allocation "
                              "of %s; it has no fence, and nor have later ones while memory is "
                              "short",
                              counted(size, "byte").text)
                           .text);
}

uint32_t budget_charge(const Fence *fence) {
    if (!fence->waste)
        return STATUS_SUCCESS;
    uint64_t free;
    uint64_t total;
    if (!driver_memory_info(&free, &total))
        return STATUS_NOT_SUPPORTED;
    uint64_t spent = atomic_fetch_add(&spent_on[fence->device], fence->waste) + fence->waste;
    uint64_t left = free > fence->length ? free - fence->length : 0;
    if (spent <= (left + spent) / SHARE && free >= fence->length)
        return STATUS_SUCCESS;
    budget_refund(fence);
    return STATUS_OUT_OF_MEMORY;
}

void budget_explain_failure(uint64_t size) {
    static atomic_bool said;
    int device = driver_current_device();
    uint64_t spent = device_bit(device) ? spent_on[device] : 0;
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
    spent_on[fence->device] -= fence->waste;
}
