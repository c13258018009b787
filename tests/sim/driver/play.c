#include "tests/sim/driver/play.h"

#include "tests/sim/driver/device.h"
#include "tests/sim/driver/node.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum role role_of(const char *kernel_name) {
    static const char *const names[ROLE_COUNT] = {
        [ROLE_FAULT] = "sim_fault",   [ROLE_STORE] = "sim_store",
        [ROLE_LOAD] = "sim_load",     [ROLE_MISALIGNED] = "sim_misaligned",
        [ROLE_ASSERT] = "sim_assert", [ROLE_SPIN] = "sim_spin",
    };
    for (enum role role = ROLE_FAULT; role < ROLE_COUNT; role++) {
        if (strstr(kernel_name, names[role]))
            return role;
    }
    return ROLE_NONE;
}

// The GPU maps whole pages, so what lies beside a block in its page is open to a kernel too.
static const struct block *block_in_page_of(CUdeviceptr address) {
    const struct block *block = block_overlapping(address & -(CUdeviceptr)HOST_PAGE, HOST_PAGE);
    if (block)
        return block;
    block = block_overlapping(address & -(CUdeviceptr)DEVICE_PAGE, DEVICE_PAGE);
    return block && block->kind <= BLOCK_PINNED ? block : NULL;
}

static char *pageable_byte(CUdeviceptr address) {
    char copy;
    struct iovec to = {&copy, 1};
    struct iovec from = {(void *)address, 1};
    bool readable = device_reads_pageable() && process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
    return readable ? (char *)address : NULL;
}

// Returns NULL where the GPU would fault.
static volatile char *byte_at(CUdeviceptr address, const struct context *context) {
    static char nowhere;
    const struct block *block = block_containing(address) ?: block_in_page_of(address);
    if (!block)
        return pageable_byte(address);
    if (!block_is_open_to(block, context))
        return NULL;
    bool is_inside = address - block->address < block->size;
    bool has_byte = is_inside || block->kind <= BLOCK_SYMBOL || block->kind == BLOCK_REGISTERED;
    return has_byte ? block->bytes + (address - block->address) : &nowhere;
}

static CUresult play_access(const struct launch *launch, const struct context *context) {
    CUdeviceptr words[2] = {0};
    memcpy(words, launch->arguments, launch->size < sizeof words ? launch->size : sizeof words);
    volatile char *byte = byte_at(words[0] + words[1], context);
    if (!byte)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    if (launch->kernel->role == ROLE_STORE)
        *byte = 1;
    return launch->kernel->role == ROLE_SPIN && !*byte ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult play(const struct launch *launch, const struct context *context) {
    switch (launch->kernel->role) {
    case ROLE_NONE:
        return CUDA_SUCCESS;
    case ROLE_FAULT:
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    case ROLE_MISALIGNED:
        return CUDA_ERROR_MISALIGNED_ADDRESS;
    case ROLE_ASSERT:
        return CUDA_ERROR_ASSERT;
    default:
        return play_access(launch, context);
    }
}
