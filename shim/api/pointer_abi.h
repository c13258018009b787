/* What redzones need of CUDA's constants. tests/unit/test_redzone_abi.c holds them to the real
 * headers. */
#ifndef CUDACHECK_SHIM_API_POINTER_ABI_H
#define CUDACHECK_SHIM_API_POINTER_ABI_H

enum {
    ATTRIBUTE_DEVICE_POINTER = 3,
    ATTRIBUTE_HOST_POINTER = 4,
    ATTRIBUTE_RANGE_SIZE = 12,
    IPC_HANDLE_WORDS = 8,
    LANE_STREAM_FLAGS = 1, /* non-blocking */
};

#endif
