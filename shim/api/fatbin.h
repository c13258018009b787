/* The container that nvcc puts a program's cubins and PTX in. */
#ifndef CUDACHECK_SHIM_API_FATBIN_H
#define CUDACHECK_SHIM_API_FATBIN_H

#include <stdint.h>

#define FATBIN_WRAPPER_MAGIC 0x466243b1U
#define FATBIN_MAGIC 0xba55ed50U

enum {
    FATBIN_PTX = 1,
    FATBIN_CUBIN = 2
};
enum {
    FATBIN_LZ4 = 1 << 13,
    FATBIN_SPECIFIC = 1 << 20,
    FATBIN_FAMILY = 1 << 21
};

/* A wrapper has the fatbin's address in place of the size. */
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t packed_size, unread[2], architecture, name[2];
    uint64_t flags;
    uint64_t unread_too, unpacked_size;
} FatbinEntry;

#endif
