#include "instrument/fitness.h"

#include "common/deep_abi.h"
#include "instrument/ptx/instruction.h"

enum {
    OLDEST_ARCHITECTURE = 70,
    OLDEST_VERSION = 707
};

typedef bool Test(const PtxStatement *statement);

static bool refuse(Message *reason, const char *words) {
    message_add(reason, words);
    return false;
}

bool gpu_is_fit(unsigned architecture, Message *reason) {
    return architecture >= OLDEST_ARCHITECTURE || refuse(reason, "the GPU is older than sm_70");
}

static bool has_kernel(const PtxModule *module) {
    for (const PtxFunction *function = module->functions; function; function = function->next)
        if (function->is_kernel && function->first)
            return true;
    return false;
}

static bool has_statement(const PtxModule *module, Test *test) {
    for (const PtxFunction *function = module->functions; function; function = function->next)
        for (const PtxStatement *each = function->first; each; each = each->next)
            if (test(each))
                return true;
    return false;
}

/* Its warps share out the very registers that it was compiled for, and hang with any others. */
static bool moves_registers(const PtxStatement *statement) {
    return ptx_is(statement, "setmaxnreg");
}

/* The driver keeps the threads of a warp in step for a target below sm_70, and these are the ways
 * in which they can talk with no barrier. */
static bool relies_on_lockstep(const PtxStatement *statement) {
    return ptx_has(statement, "volatile") || ptx_is(statement, "activemask membar") ||
           (ptx_is(statement, "shfl vote") && !ptx_has(statement, "sync"));
}

static size_t fewest_operands(const PtxStatement *statement) {
    if (ptx_is(statement, "mad fma selp slct"))
        return 4;
    if (ptx_is(statement, "add sub mul div rem min max and or xor shl shr setp atom"))
        return 3;
    if (ptx_is(statement, "ld ldu st red mov cvt cvta neg not abs brx"))
        return 2;
    if (ptx_is(statement, "bar barrier") && !ptx_has(statement, "cluster"))
        return ptx_has(statement, "red") ? 3 : 1;
    return ptx_is(statement, "bra call");
}

/* The parser takes any instruction that has the form of one, and the passes count on these. */
static bool is_incomplete(const PtxStatement *statement) {
    size_t fewest = fewest_operands(statement);
    return statement->operand_count < fewest || (fewest > 1 && !statement->modifier_count);
}

static bool raise_target(PtxModule *module, Message *reason) {
    if (module->architecture < OLDEST_ARCHITECTURE) {
        if (has_statement(module, relies_on_lockstep))
            return refuse(reason, "its PTX is for a GPU older than sm_70, and may rely on warps "
                                  "that run in step; build it with -arch=sm_70 or later");
        module->architecture = OLDEST_ARCHITECTURE;
    }
    if (module->version < OLDEST_VERSION)
        module->version = OLDEST_VERSION;
    return true;
}

bool module_make_fit(PtxModule *module, bool has_checks, Message *reason) {
    if (!has_kernel(module))
        return refuse(reason, "its module has no kernel");
    if (module->address_size != 64)
        return refuse(reason, "its PTX has 32-bit addresses");
    if (ptx_find(module, DEEP_LINK_NAME))
        return refuse(reason, "its module has been rewritten already");
    if (has_statement(module, is_incomplete))
        return refuse(reason,
                      "its PTX was not understood: an instruction lacks an operand or type");
    if (has_statement(module, moves_registers))
        return refuse(reason, "its module moves registers between warps, with setmaxnreg");
    return !has_checks || raise_target(module, reason);
}
