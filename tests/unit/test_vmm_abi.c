/* Holds shim/api/vmm_abi.h to the toolkit's header. */
#include "shim/api/vmm_abi.h"
#include "tests/unit/unit.h"

#include <cuda.h>

#define EQUAL(ours, theirs) CHECK((long)(ours) == (long)(theirs))

static void test_constants(void) {
    EQUAL(VMM_DEVICE_SUPPORTED, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED);
    EQUAL(VMM_DEVICE_RDMA_SUPPORTED, CU_DEVICE_ATTRIBUTE_GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED);
    EQUAL(VMM_POINTER_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    EQUAL(VMM_POINTER_SYNC_MEMOPS, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    EQUAL(VMM_POINTER_LEGACY_IPC_CAPABLE, CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE);
    EQUAL(VMM_POINTER_RANGE_START, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
    EQUAL(VMM_POINTER_RANGE_SIZE, CU_POINTER_ATTRIBUTE_RANGE_SIZE);
    EQUAL(VMM_POINTER_MAPPING_SIZE, CU_POINTER_ATTRIBUTE_MAPPING_SIZE);
    EQUAL(VMM_POINTER_MAPPING_BASE, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR);
    EQUAL(VMM_POINTER_BLOCK_ID, CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID);
    EQUAL(VMM_GRANULARITY_MINIMUM, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    EQUAL(VMM_ACCESS_NONE, CU_MEM_ACCESS_FLAGS_PROT_NONE);
    EQUAL(VMM_EVENT_DISABLE_TIMING, CU_EVENT_DISABLE_TIMING);
}

static void test_properties(void) {
    union {
        VmmProperties ours;
        CUmemAllocationProp theirs;
    } both = {{.type = VMM_TYPE_PINNED,
               .location_type = VMM_LOCATION_DEVICE,
               .device = 5,
               .rdma_capable = 1}};
    EQUAL(sizeof both.ours, sizeof both.theirs);
    EQUAL(both.theirs.type, CU_MEM_ALLOCATION_TYPE_PINNED);
    EQUAL(both.theirs.location.type, CU_MEM_LOCATION_TYPE_DEVICE);
    EQUAL(both.theirs.location.id, 5);
    EQUAL(both.theirs.allocFlags.gpuDirectRDMACapable, 1);
}

static void test_access(void) {
    union {
        VmmAccess ours;
        CUmemAccessDesc theirs;
    } both = {{VMM_LOCATION_DEVICE, 5, VMM_ACCESS_READ_WRITE}};
    EQUAL(sizeof both.ours, sizeof both.theirs);
    EQUAL(both.theirs.location.id, 5);
    EQUAL(both.theirs.flags, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
}

int main(void) {
    test_constants();
    test_properties();
    test_access();
    return 0;
}
