/* The words that look like host pointers in what was copied to the device: a struct, or a table of
 * rows, that was copied shallowly. Only the two ends of a large copy are looked at. */
#ifndef CUDACHECK_SHIM_STATE_PAYLOADS_H
#define CUDACHECK_SHIM_STATE_PAYLOADS_H

#include "shim/api/transfer.h"
#include "shim/state/allocations.h"

enum {
    PAYLOAD_WORD_LIMIT = 8,
    PAYLOAD_LIMIT = 4096
};

typedef struct {
    uint64_t offset; /* in the block */
    uint64_t value;
    StackId copied;
} CarriedWord;

typedef struct {
    uint64_t base, serial; /* of the block */
    bool is_symbol;
    size_t count;
    CarriedWord words[PAYLOAD_WORD_LIMIT];
} Payload;

/* For a copy or a memset that has been accepted. */
void payloads_record(Call *call, const Transfer *transfer);

bool payload_of(const Allocation *block, Payload *found);

/* Goes through those of symbols, from a `*cursor` of 0. Their blocks may have ended. */
bool payload_of_next_symbol(size_t *cursor, Payload *found);

#endif
