/* The decoder of the instructions that a jump to the library overwrites. */
#include "shim/intercept/x86_64.h"
#include "tests/fuzz/tools/fuzz.h"

const char dispatch_entry[1];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t code[PROLOGUE_LIMIT] = {0}, detour[DETOUR_SIZE];
    memcpy(code, data, size < sizeof code ? size : sizeof code);
    size_t length = movable_prologue(code);
    if (!length)
        return 0;
    REQUIRE(length >= JUMP_SIZE && length <= PROLOGUE_LIMIT);

    const uint8_t *moved = write_detour(detour, NULL, code, length);
    int32_t distance;
    memcpy(&distance, moved + length + 1, sizeof distance);
    REQUIRE(memcmp(moved, code, length) == 0);
    REQUIRE((uintptr_t)moved + JUMP_SIZE + distance == (uintptr_t)code);

    /* The bytes behind the last instruction have no say. */
    for (size_t i = length; i < sizeof code; i++)
        code[i] ^= UINT8_MAX;
    REQUIRE(movable_prologue(code) == length);
    return 0;
}
