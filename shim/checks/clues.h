/* What one word of a kernel's arguments points to, as of now. Nothing here is proof. */
#ifndef CUDACHECK_SHIM_CHECKS_CLUES_H
#define CUDACHECK_SHIM_CHECKS_CLUES_H

#include "shim/checks/parameter_types.h"
#include "shim/state/payloads.h"
#include "shim/state/work.h"

/* From the least telling to the most. */
typedef enum {
    SIGN_NONE,
    SIGN_BUFFER,
    SIGN_NULL,
    SIGN_WILD,
    SIGN_CARRIES_HOST,
    SIGN_HOST,
    SIGN_ENDED,
    SIGN_COUNT
} Sign;

typedef struct {
    Sign sign;
    Allocation block;
    CarriedWord carried;
    size_t carried_count;
} Clue;

/* May make system calls, but asks neither the driver nor the helper. */
Clue clue_in(const Work *work, const KernelTypes *types, const ArgumentWord *word);

/* Looks for host pointers in what was copied into the clue's block. */
void clue_find_carried(Clue *clue);

bool kernel_is_a_librarys(const Work *work, const KernelTypes *types);

#endif
