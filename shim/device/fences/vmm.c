#include "shim/device/fences/vmm.h"

#include "shim/api/cuda_abi.h"
#include "shim/api/driver.h"
#include "shim/api/vmm_abi.h"

/* Network cards can reach memory from cuMemAlloc, but a mapping only if it asks for that. */
static VmmProperties properties_for(int device) {
    return (VmmProperties){
        .type = VMM_TYPE_PINNED,
        .location_type = VMM_LOCATION_DEVICE,
        .device = device,
        .rdma_capable = driver_device_attribute(VMM_DEVICE_RDMA_SUPPORTED) > 0,
    };
}

uint64_t vmm_granule(int device) {
    if (!device_bit(device) || driver_device_attribute(VMM_DEVICE_SUPPORTED) <= 0)
        return 0;
    VmmProperties properties = properties_for(device);
    uint64_t granule = 0;
    DRIVER_CALL(cuMemGetAllocationGranularity, (uint64_t)&granule, (uint64_t)&properties,
                VMM_GRANULARITY_MINIMUM);
    return granule;
}

uint32_t vmm_create(uint64_t *memory, uint64_t length, int device) {
    VmmProperties properties = properties_for(device);
    uint32_t status = DRIVER_CALL(cuMemCreate, (uint64_t)memory, length, (uint64_t)&properties);
    if (status == STATUS_SUCCESS || status == STATUS_OUT_OF_MEMORY || !properties.rdma_capable)
        return status;
    /* Some virtual GPUs claim RDMA and then refuse it. */
    properties.rdma_capable = false;
    return DRIVER_CALL(cuMemCreate, (uint64_t)memory, length, (uint64_t)&properties);
}

void vmm_release(uint64_t memory) {
    DRIVER_CALL(cuMemRelease, memory);
}

static uint32_t set_access(uint64_t start, uint64_t length, int device, uint32_t flags) {
    VmmAccess access = {VMM_LOCATION_DEVICE, device, flags};
    return DRIVER_CALL(cuMemSetAccess, start, length, (uint64_t)&access, 1);
}

uint32_t vmm_map(uint64_t memory, uint64_t start, uint64_t length, int device) {
    uint32_t status = DRIVER_CALL(cuMemMap, start, length, 0, memory);
    if (status != STATUS_SUCCESS)
        return status;
    status = set_access(start, length, device, VMM_ACCESS_READ_WRITE);
    if (status != STATUS_SUCCESS)
        vmm_unmap(start, length);
    return status;
}

bool vmm_unmap(uint64_t start, uint64_t length) {
    return DRIVER_CALL(cuMemUnmap, start, length) == STATUS_SUCCESS;
}

bool vmm_set_access(uint64_t start, uint64_t length, int device, bool allowed) {
    uint32_t flags = allowed ? VMM_ACCESS_READ_WRITE : VMM_ACCESS_NONE;
    return set_access(start, length, device, flags) == STATUS_SUCCESS;
}
