/* Which blocks a running kernel may still use. The host runs ahead: a block that is freed in stream
 * order can have left the tables, and its address have a new owner, before its kernels start. So in
 * deep mode the newest HISTORY_LIMIT such blocks are kept. Thread-safe. */
#ifndef CUDACHECK_SHIM_STATE_HISTORY_H
#define CUDACHECK_SHIM_STATE_HISTORY_H

#include "shim/state/block.h"

enum {
    HISTORY_LIMIT = 16384
};

/* When a launch was queued; the earliest, if it may be one of several. */
typedef struct {
    uint64_t epoch;         /* allocations_epoch() */
    uint64_t ordered_epoch; /* the same or an earlier one, for frees that do not wait */
    uint64_t newest_block;  /* allocations_last_serial() */
    bool is_replay;
} Moment;

/* For a block that is leaving its table. */
void history_keep(const Allocation *block);

/* Whether its free does not wait for the kernels that use it. */
bool block_is_ordered(const Allocation *block);

/* Whether each replay of a graph may bring it back, unseen. */
bool block_recurs(const Allocation *block);

/* False when it had ended by then. A younger block counts: its address can come through memory. */
bool block_lasts(const Allocation *block, const Moment *moment);

/* Visits the kept blocks that held an address, under a lock. False when some that lasted at that
 * moment may have been forgotten. */
typedef void HistoryVisitor(const Allocation *block, void *state);
bool history_visit(uint64_t address, const Moment *moment, HistoryVisitor *visit, void *state);

#endif
