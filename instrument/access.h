/* The memory that an instruction reads or writes through an address of its own. */
#ifndef CUDACHECK_INSTRUMENT_ACCESS_H
#define CUDACHECK_INSTRUMENT_ACCESS_H

#include "common/deep_abi.h"
#include "instrument/ptx/ptx.h"

enum {
    ACCESS_LIMIT = 2 /* a copy has two */
};

typedef struct {
    PtxStatement *statement;
    const PtxOperand *address;
    PtxSpace space;
    DeepAction action;
    uint32_t size;             /* in bytes; with `length`, the most, or 0 when there is no most */
    uint32_t alignment;        /* that the hardware insists on */
    const PtxOperand *length;  /* a 32-bit register that holds the size, which may be 0; or NULL */
    const PtxOperand *ignored; /* a predicate under which nothing is read; or NULL */
    const PtxOperand *value;   /* what a load writes, or a store reads; else NULL */
    bool is_ordered;           /* volatile, atomic, or with a memory order other than weak */
} Access;

/* For ld, ldu, st, atom, red, cp.async and its bulk forms with no tensor, in any space but .param.
 * Returns how many it wrote: none for a statement that a pass added, or whose form is not known. */
size_t accesses_of(PtxStatement *statement, Access accesses[ACCESS_LIMIT]);

/* Whether it may write global or shared memory in a way that accesses_of does not describe: by
 * wmma, stmatrix, a tensor copy, or an unknown instruction with an address. */
bool writes_unseen(const PtxStatement *statement, PtxSpace space);

#endif
