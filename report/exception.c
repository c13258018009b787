#include "report/exception.h"

static const char *const WORDS[] = {
    [1] = "illegal address",
    [2] = "stack overflow",
    [3] = "hardware stack overflow",
    [EXCEPTION_ILLEGAL_INSTRUCTION] = "illegal instruction",
    [5] = "out-of-range shared or local address",
    [6] = "misaligned address",
    [7] = "address in the wrong memory space for its instruction",
    [EXCEPTION_INVALID_PC] = "jump to an address that holds no code",
    [9] = "hardware stack overflow",
    [10] = "illegal address",
    [11] = "misaligned address",
    [EXCEPTION_ASSERT] = "failed assertion",
    [13] = "error in a device runtime call",
    [14] = "illegal address",
    [15] = "system-wide atomic on memory that cannot migrate",
    [16] = "invalid system-wide atomic",
    [17] = "out-of-range address in the cluster's shared memory",
    [18] = "access to a block of the cluster that is not running",
    [19] = "overwritten stack canary",
    [20] = "illegal tensor memory access",
    [21] = "tensor memory not freed",
    [22] = "call that needs a newer driver",
    [23] = "jump to a misaligned address",
};

const char *exception_words(uint32_t exception) {
    const char *words = exception < sizeof WORDS / sizeof *WORDS ? WORDS[exception] : 0;
    return words ? words : "unknown exception";
}
