/* The helper's readers of a host binary, but for those that need libdwarf. */
#include "doctor/device_code.h"
#include "symbolize/elf_dynamic.h"
#include "symbolize/nvfortran.h"
#include "symbolize/section.h"
#include "tests/fuzz/tools/mutate.h"

enum {
    SYMBOL_LIMIT = 64
};

static void read_symbols(const ElfFile *file, uint32_t type) {
    Symbols symbols = {0};
    if (!symbols_read(&symbols, file, type))
        return;
    for (size_t i = 0; i < symbols.functions.count && i < SYMBOL_LIMIT; i++) {
        const Span *function = &symbols.functions.items[i];
        const char *name = symbols_name(&symbols, function->value);
        REQUIRE(!*name || symbols_find(&symbols, function->start));
        REQUIRE(spans_find(&symbols.functions, function->end - 1));
        REQUIRE(symbols_define(&symbols, name));
        uint64_t start = symbols_address_of(&symbols, name);
        REQUIRE(!start || !function->start || start == function->start);
        free(nvfortran_name(&symbols, name));
    }
    symbols_free(&symbols);
}

static void read_parts(const ElfFile *file) {
    for (size_t i = 0; i < file->section_count; i++) {
        Bytes part = elf_file_read(file, &file->sections[i]);
        REQUIRE(is_within(file->contents, part.data, part.size));
    }
    for (size_t i = 0; i < 4; i++) {
        const char *needed = elf_dynamic_string(file, DT_NEEDED, i);
        REQUIRE(!needed || is_within(file->contents, needed, strlen(needed) + 1));
    }
    Section section = section_find(file, ".debug_line");
    size_t size = section_contents(&section).size;
    REQUIRE(!size || size == section.size);
    section_free(&section);
    elf_is_cut_off(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_file(data, size);
    ElfFile *file = elf_file_open(INPUT_PATH);
    if (!file)
        return 0;
    read_parts(file);
    read_symbols(file, SHT_SYMTAB);
    read_symbols(file, SHT_DYNSYM);
    free(device_code_read(file).builds);
    elf_file_close(file);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
