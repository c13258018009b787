/* Copies and memsets as graph nodes and in 3D batches. tests/unit/test_redzone_abi.c holds these to
 * the real headers. */
#ifndef CUDACHECK_SHIM_API_COPY_ABI_H
#define CUDACHECK_SHIM_API_COPY_ABI_H

#include "shim/api/cuda_abi.h"

enum {
    TRANSFER_NODE_COPY = 1,
    TRANSFER_NODE_MEMSET = 2,
    OPERAND_POINTER = 1
};

/* CUgraphNodeParams, for those two types */
typedef struct {
    uint32_t type, reserved[3];
    union {
        struct {
            uint64_t flags, context;
            Copy3D copy;
        };
        MemsetNode memset;
    };
} TransferNode;

/* CUmemcpy3DOperand, for a pointer */
typedef struct {
    uint32_t type;
    uint64_t address, pitch, height, location;
} BatchOperand;

/* CUDA_MEMCPY3D_BATCH_OP */
typedef struct {
    BatchOperand source, destination;
    Extent extent;
    uint32_t order, flags;
} BatchCopy3D;

#endif
