#include "shim/api/fault_statuses.h"

#include "shim/api/cuda_abi.h"

#include <stddef.h>

static const struct {
    uint32_t status;
    const char *words;
} FAULTS[] = {
    {STATUS_ILLEGAL_ADDRESS, "a kernel accessed an illegal address"},
    {STATUS_LAUNCH_TIMEOUT, "a kernel ran past the display's time limit"},
    {STATUS_ASSERT, "an assert failed in a kernel"},
    {STATUS_HARDWARE_STACK_ERROR, "a kernel overflowed or corrupted its stack"},
    {STATUS_ILLEGAL_INSTRUCTION, "a kernel ran an illegal instruction"},
    {STATUS_MISALIGNED_ADDRESS, "a kernel accessed a misaligned address"},
    {STATUS_INVALID_ADDRESS_SPACE, "a kernel used an address in the wrong address space"},
    {STATUS_INVALID_PC, "a kernel jumped to an invalid address"},
    {STATUS_LAUNCH_FAILED, "a kernel faulted"},
    {STATUS_TENSOR_MEMORY_LEAK, "a kernel ended without freeing its tensor memory"},
    {STATUS_ECC_UNCORRECTABLE, "the GPU's memory had an uncorrectable error"},
    {STATUS_NVLINK_UNCORRECTABLE, "NVLink had an uncorrectable error"},
    {STATUS_CONTAINED, "the GPU contained an error in a peer access or in its hardware"},
};

const char *fault_words(uint32_t status) {
    for (size_t i = 0; status && i < sizeof FAULTS / sizeof *FAULTS; i++)
        if (FAULTS[i].status == status)
            return FAULTS[i].words;
    return NULL;
}

bool status_is_sticky(uint32_t status) {
    return fault_words(status);
}

bool status_blames_hardware(uint32_t status) {
    return status == STATUS_ECC_UNCORRECTABLE || status == STATUS_NVLINK_UNCORRECTABLE ||
           status == STATUS_CONTAINED;
}
