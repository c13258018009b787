#include "shim/state/faults.h"

#include <stdatomic.h>
#include <stdint.h>

static _Atomic uint64_t claimed;
static atomic_int reporting;
static atomic_bool happened;

static uint64_t bit_of(int device) {
    return device < 0 ? UINT64_MAX : UINT64_C(1) << device % 64;
}

/* Whoever sees the claim must also see that its report is under way. */
bool fault_claim(int device) {
    if (fault_is_claimed(device))
        return false;
    reporting++;
    happened = true;
    for (uint64_t known = claimed; !(known & bit_of(device));)
        if (atomic_compare_exchange_weak(&claimed, &known, known | bit_of(device)))
            return true;
    reporting--;
    return false;
}

void fault_report_done(void) {
    reporting--;
}

bool fault_is_claimed(int device) {
    return claimed & bit_of(device);
}

bool fault_reports_are_done(void) {
    return !reporting;
}

bool faults_happened(void) {
    return happened;
}

void fault_forget(int device) {
    atomic_fetch_and(&claimed, ~bit_of(device));
}
