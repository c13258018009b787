/* Any copy or memset, in one shape: `depth` slices of `height` rows of `width` bytes. */
#ifndef CUDACHECK_SHIM_API_TRANSFER_H
#define CUDACHECK_SHIM_API_TRANSFER_H

#include "shim/api/call.h"

typedef struct {
    bool present; /* false for an array, and for a memset's source */
    bool is_destination;
    bool is_symbol; /* `address` is then the host's stand-in for it */
    Claim claim;
    uint64_t address;
    uint64_t offset; /* from `address` to the first byte */
    uint64_t pitch;
    uint64_t slice_rows;
} Side;

typedef struct {
    Side sides[2]; /* the destination first */
    uint64_t width, height, depth;
    bool is_memset;
} Transfer;

/* Reads transfer number `index` of the call; false past the last. Only a batch has several. */
bool transfer_read(const Call *call, size_t index, Transfer *transfer);

static inline bool transfer_is_empty(const Transfer *transfer) {
    return !transfer->width || !transfer->height || !transfer->depth;
}

/* From the side's address to the end of its last row; UINT64_MAX when that overflows. */
uint64_t transfer_reach(const Transfer *transfer, const Side *side);

#endif
