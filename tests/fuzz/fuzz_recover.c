/* The recovery of PTX from a cubin's line information. */
#include "instrument/linked_parts.h"
#include "instrument/recover/recover.h"
#include "instrument/unfuse.h"
#include "symbolize/cubin_build.h"
#include "tests/fuzz/tools/mutate.h"

static void take_text(void *cubin, char *text, bool is_unfused) {
    (void)is_unfused;
    linked_parts_are_in(cubin, &text, 1);
    text = unfuse(text);
    REQUIRE(text);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ElfFile *cubin = elf_file_copy((Bytes){data, size});
    if (!cubin)
        return 0;
    Bytes options = cubin_build(cubin).options;
    REQUIRE(is_within(cubin->contents, options.data, options.size));
    cubin_uses_device_runtime(cubin);
    recover_ptx(cubin, take_text, cubin);
    elf_file_close(cubin);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
