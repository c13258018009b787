#include "shim/api/copy_abi.h"
#include "shim/api/pointer_abi.h"
#include "tests/unit/unit.h"

#include <cuda.h>
#include <stddef.h>

#define SAME(ours, theirs) CHECK((long)(ours) == (long)(theirs))

static void test_constants(void) {
    SAME(ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    SAME(ATTRIBUTE_HOST_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER);
    SAME(ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
    SAME(IPC_HANDLE_WORDS * sizeof(uint64_t), sizeof(CUipcMemHandle));
    SAME(LANE_STREAM_FLAGS, CU_STREAM_NON_BLOCKING);
    SAME(TRANSFER_NODE_COPY, CU_GRAPH_NODE_TYPE_MEMCPY);
    SAME(TRANSFER_NODE_MEMSET, CU_GRAPH_NODE_TYPE_MEMSET);
}

static void test_structs(void) {
#if CUDA_VERSION >= 12020
    SAME(offsetof(TransferNode, copy), offsetof(CUgraphNodeParams, memcpy.copyParams));
    SAME(offsetof(TransferNode, memset.address), offsetof(CUgraphNodeParams, memset.dst));
    SAME(offsetof(TransferNode, memset.height), offsetof(CUgraphNodeParams, memset.height));
#endif
#if CUDA_VERSION >= 12080
    SAME(OPERAND_POINTER, CU_MEMCPY_OPERAND_TYPE_POINTER);
    SAME(offsetof(BatchOperand, address), offsetof(CUmemcpy3DOperand, op.ptr.ptr));
    SAME(offsetof(BatchOperand, pitch), offsetof(CUmemcpy3DOperand, op.ptr.rowLength));
    SAME(offsetof(BatchOperand, height), offsetof(CUmemcpy3DOperand, op.ptr.layerHeight));
    SAME(offsetof(BatchCopy3D, destination), offsetof(CUDA_MEMCPY3D_BATCH_OP, dst));
    SAME(offsetof(BatchCopy3D, extent), offsetof(CUDA_MEMCPY3D_BATCH_OP, extent));
    SAME(sizeof(BatchCopy3D), sizeof(CUDA_MEMCPY3D_BATCH_OP));
#endif
}

int main(void) {
    test_constants();
    test_structs();
    return 0;
}
