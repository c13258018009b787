#include "tests/sim/driver/fault.h"

#include "tests/sim/driver/switches.h"
#include "tests/sim/errors.h"

void fault_raise(struct context *context, const struct launch *launch, CUresult status) {
    context->fault = switch_number("SIM_HARDWARE_ERROR", status, 1, CUDA_ERROR_UNKNOWN);
}

CUresult fault_notice(struct context *context) {
    if (context->fault) {
        const struct error *error = error_find((int)context->fault);
        context->sticky = fail(context->fault, "A kernel failed: %s", error ? error->text : "?");
    }
    return context->sticky;
}
