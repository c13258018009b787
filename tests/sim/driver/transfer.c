#include "tests/sim/driver/transfer.h"

#include "tests/sim/driver/block.h"

#include <string.h>

static bool is_empty(const struct transfer *transfer) {
    return !transfer->width || !transfer->height || !transfer->depth;
}

// Adjacent VMM mappings count as one range.
static size_t room_after(const struct block *block, CUdeviceptr address) {
    CUdeviceptr end = block->address + block->size;
    while (block->kind == BLOCK_MAPPED && (block = block_starting_at(end)) &&
           block->kind == BLOCK_MAPPED && !block->no_access)
        end += block->size;
    return end - address;
}

static CUresult check_side(const struct transfer *transfer, const struct side *side,
                           const char *name) {
    REQUIRE(side->address, "The %s pointer cannot be NULL", name);
    REQUIRE(transfer->height == 1 || side->pitch >= transfer->width,
            "The %s pitch %zu is less than the width %zu", name, side->pitch, transfer->width);
    const struct block *block = block_containing(side->address);
    if (!block) {
        REQUIRE(!side->on_device, "The %s pointer %#llx is in no allocation", name, side->address);
        return CUDA_SUCCESS;
    }
    REQUIRE(!block->no_access, "The device has no access to the %s", name);
    unsigned __int128 span = (unsigned __int128)(transfer->depth - 1) * side->slice_pitch +
                             (unsigned __int128)(transfer->height - 1) * side->pitch +
                             transfer->width;
    REQUIRE(span <= room_after(block, side->address),
            "The size is larger than the %s allocation of %zu bytes", name, block->size);
    return CUDA_SUCCESS;
}

CUresult transfer_check(const struct transfer *transfer) {
    if (is_empty(transfer))
        return CUDA_SUCCESS;
    TRY(check_side(transfer, &transfer->to, "destination"));
    if (!transfer->element_size)
        return check_side(transfer, &transfer->from, "source");
    REQUIRE(transfer->to.address % transfer->element_size == 0, "The destination is misaligned");
    return CUDA_SUCCESS;
}

// Cuts the size down to the bytes that lie together.
static char *bytes_at(CUdeviceptr address, size_t *size) {
    const struct block *block = block_containing(address);
    if (!block)
        return (char *)address;
    size_t offset = address - block->address;
    if (*size > block->size - offset)
        *size = block->size - offset;
    return block->bytes + offset;
}

static void fill(char *bytes, size_t size, unsigned value, size_t element_size) {
    if (element_size == 1) {
        memset(bytes, (int)value, size);
        return;
    }
    for (size_t i = 0; i + element_size <= size; i += element_size)
        memcpy(bytes + i, &value, element_size);
}

static void run_row(const struct transfer *transfer, CUdeviceptr to, CUdeviceptr from) {
    for (size_t done = 0; done < transfer->width;) {
        size_t size = transfer->width - done;
        char *destination = bytes_at(to + done, &size);
        if (transfer->element_size) {
            fill(destination, size, transfer->value, transfer->element_size);
        } else {
            const char *source = bytes_at(from + done, &size);
            memmove(destination, source, size);
        }
        done += size;
    }
}

static CUdeviceptr row_of(const struct side *side, size_t y, size_t z) {
    return side->address + z * side->slice_pitch + y * side->pitch;
}

void transfer_run(const struct transfer *transfer) {
    if (is_empty(transfer))
        return;
    for (size_t z = 0; z < transfer->depth; z++) {
        for (size_t y = 0; y < transfer->height; y++)
            run_row(transfer, row_of(&transfer->to, y, z), row_of(&transfer->from, y, z));
    }
}
