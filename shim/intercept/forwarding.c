#include "shim/intercept/forwarding.h"

#include "shim/base/hot.h"
#include "shim/base/x86_64_sizes.h"
#include "shim/device/callbacks.h"
#include "shim/device/dump_effects.h"
#include "shim/device/dump_setup.h"
#include "shim/device/halt.h"
#include "shim/intercept/x86_64.h"
#include "shim/state/alerts.h"

#include <errno.h>

typedef uint64_t InRegisters(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static _Thread_local int program_errno;

/* The stack may end with the page that holds the last known word. */
static inline uint64_t forward_words(void *real, size_t count, const uint64_t *registers,
                                     const uint64_t *return_slot) {
    const uint64_t *words = return_slot + 1;
    size_t spare = (-(uint64_t)(words + count) % HOST_PAGE) / sizeof *words;
    return forward_call(real, registers, words,
                        count + (spare < SPARE_WORDS ? spare : SPARE_WORDS));
}

HOT uint64_t forward_bare(const Binding *binding, const uint64_t *registers,
                          const uint64_t *return_slot) {
    if (binding->fits_registers)
        return ((InRegisters *)binding->real)(registers[0], registers[1], registers[2],
                                              registers[3], registers[4], registers[5]);
    return forward_words(binding->real, binding->stack_words, registers, return_slot);
}

void forwarding_keep_errno(void) {
    program_errno = errno;
}

int forwarding_kept_errno(void) {
    return program_errno;
}

static inline uint32_t forward_as_is(const Call *call) {
    errno = program_errno;
    uint64_t result =
        forward_words(call->real, call->function->stack_words, call->registers, call->return_slot);
    program_errno = errno;
    return call->operation->kind == OP_REGISTER_VARIABLE ? STATUS_SUCCESS : (uint32_t)result;
}

HOT uint32_t forward(const Call *call) {
    uint32_t status;
    if (alert_is_raised(ALERT_FAULT)) {
        if (halt_answers(call, &status))
            return status;
        hold_back_during_dump(call);
    }
    bool relays = call->operation->kind == OP_CALLBACK && dumps_are_on();
    status = relays ? callback_forward(call, forward_as_is) : forward_as_is(call);
    return alert_is_raised(ALERT_FAULT) ? status_without_dump(call, status) : status;
}
