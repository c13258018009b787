/* The units of the host's memory. */
#ifndef CUDACHECK_SHIM_BASE_X86_64_SIZES_H
#define CUDACHECK_SHIM_BASE_X86_64_SIZES_H

enum {
    CACHE_LINE = 64,
    HOST_PAGE = 4096,
    /* A pointer below this is null, or a field of null, and is left for CUDA to refuse. */
    NULL_PAGE = HOST_PAGE
};

#endif
