#include "tests/fuzz/tools/mutate.h"

#include <elf.h>

enum {
    WINDOW = 256,
    ATTEMPTS = 8
};

static void mutate_in_place(uint8_t *data, size_t size, unsigned *seed) {
    static const uint64_t edges[] = {0,          1,         2,         64,         0xffff,
                                     0x7fffffff, 1UL << 32, INT64_MAX, UINT64_MAX, UINT64_MAX - 7};
    size_t width = 4 << random_below(seed, 2);
    if (size >= width && random_below(seed, 3) == 0) {
        memcpy(data + random_below(seed, size / width) * width, &RANDOM_OF(seed, edges), width);
    } else if (size) {
        size_t start = size > WINDOW ? random_below(seed, size - WINDOW + 1) : 0;
        size_t length = size > WINDOW ? WINDOW : size;
        LLVMFuzzerMutate(data + start, length, length);
    }
}

static void mutate_part(uint8_t *data, size_t size, unsigned *seed) {
    Elf64_Ehdr header;
    uint8_t *file = memmem(data, size, ELFMAG, SELFMAG);
    size_t room = file ? size - (size_t)(file - data) : 0;
    if (room < sizeof header || random_below(seed, 8) == 0) {
        mutate_in_place(data, size > WINDOW && random_below(seed, 2) ? WINDOW : size, seed);
        return;
    }
    memcpy(&header, file, sizeof header);
    for (int i = 0; i < ATTEMPTS; i++) {
        Elf64_Shdr section;
        uint64_t at = header.e_shoff + random_below(seed, header.e_shnum) * sizeof section;
        if (at > room - sizeof section)
            break;
        memcpy(&section, file + at, sizeof section);
        if (!section.sh_size || !section.sh_offset || section.sh_offset > room ||
            section.sh_size > room - section.sh_offset)
            continue;
        if (random_below(seed, 4) == 0)
            mutate_in_place(file + at, sizeof section, seed);
        else
            mutate_part(file + section.sh_offset, section.sh_size, seed);
        return;
    }
    mutate_in_place(data, size, seed);
}

size_t mutate_elf(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (random_below(&seed, 10) == 0)
        return LLVMFuzzerMutate(data, size, capacity);
    mutate_part(data, size, &seed);
    return size;
}
