/* How a call reaches the real function. */
#ifndef CUDACHECK_SHIM_DEVICE_FORWARD_H
#define CUDACHECK_SHIM_DEVICE_FORWARD_H

#include "shim/api/call.h"

/* Calls the real function with the call's arguments, and returns its status. */
typedef uint32_t Forward(const Call *call);

/* With one argument changed. The parameter that plays `role` is in a register, and is put back
 * afterwards. */
static inline uint32_t forward_with(Call *call, Forward *forward, Role role, uint64_t value) {
    uint64_t *word = &call->registers[call_parameter(call, role)->place];
    uint64_t original = *word;
    *word = value;
    uint32_t status = forward(call);
    *word = original;
    return status;
}

/* For the parameters that have no role. */
static inline uint64_t argument_at(const Call *call, size_t position) {
    return call_value(call, &call->function->parameters[position]);
}

#endif
