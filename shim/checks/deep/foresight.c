#include "shim/checks/deep/foresight.h"

#include "shim/state/allocations.h"
#include "shim/state/code.h"
#include "shim/state/journal.h"
#include "shim/state/rewritten.h"

typedef struct {
    const Work *work;
    bool found;
} Twin;

/* An earlier launch that had the block may be taken for this one. */
static bool look_for_twin(const Work *work, void *state) {
    Twin *twin = state;
    twin->found = !work->finished && work->signature == twin->work->signature &&
                  work->epoch != allocations_epoch();
    return !twin->found;
}

/* Work has only a name, which an unchecked kernel of another module may share. */
static bool are_all_checked(const char *symbol) {
    uint64_t handles[NAMESAKE_LIMIT];
    size_t count = rewritten_count() ? kernels_named(symbol, true, handles, NAMESAKE_LIMIT) : 0;
    for (size_t i = 0; i < count; i++) {
        const Rewritten *module = rewritten_of_kernel(handles[i]);
        if (!module || !rewritten_checks(module, symbol, "bounds"))
            return false;
    }
    return count && count < NAMESAKE_LIMIT;
}

bool deep_will_judge(const Work *work) {
    Twin twin = {.work = work};
    return are_all_checked(work->kernel) && !journal_visit(0, look_for_twin, &twin) && !twin.found;
}
