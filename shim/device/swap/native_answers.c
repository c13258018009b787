#include "shim/device/swap/native_answers.h"

#include "common/register_file.h"
#include "shim/api/jit_abi.h"
#include "shim/state/rewritten.h"
#include "shim/state/signatures.h"

static unsigned native_registers(uint64_t kernel) {
    const Rewritten *module = rewritten_of_kernel(kernel);
    return module ? rewritten_native_registers(module, signature_of(kernel)->name) : 0;
}

static void lower_to(int *answer, unsigned limit) {
    if (*answer > (int)limit)
        *answer = (int)limit;
}

static unsigned warps_with(unsigned registers) {
    return MULTIPROCESSOR_PARTS * warps_in_part(registers);
}

static void correct_attribute(int *answer, uint64_t attribute, uint64_t kernel) {
    if (attribute == KERNEL_PTX_VERSION) {
        const Rewritten *module = rewritten_of_kernel(kernel);
        if (module)
            lower_to(answer, rewritten_native_target(module));
        return;
    }
    bool matters = attribute == KERNEL_REGISTERS || attribute == KERNEL_MAX_THREADS_PER_BLOCK;
    unsigned registers = matters ? native_registers(kernel) : 0;
    if (registers && attribute == KERNEL_REGISTERS)
        *answer = (int)registers;
    else if (registers)
        lower_to(answer, warps_with(registers) * WARP_SIZE);
}

/* A rewritten kernel has no more registers than keep its occupancy, but it may have fewer. */
static void correct_occupancy(int *blocks, uint64_t kernel, unsigned threads) {
    unsigned registers = native_registers(kernel);
    unsigned warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    if (registers && warps)
        lower_to(blocks, warps_with(registers) / warps);
}

uint32_t answer_natively(Call *call, Forward *forward) {
    uint32_t status = forward(call);
    int *answer = (int *)argument_at(call, 0);
    if (status != STATUS_SUCCESS || !answer)
        return status;
    if (call->operation->kind == OP_QUERY_KERNEL)
        correct_attribute(answer, argument_at(call, 1), argument_at(call, 2));
    else
        correct_occupancy(answer, argument_at(call, 1), (unsigned)argument_at(call, 2));
    return status;
}
