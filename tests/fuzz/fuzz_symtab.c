/* The library's readers of a program's file: its symbol table and its sections. */
#include "shim/base/has_section.h"
#include "shim/intercept/symtab.h"
#include "shim/intercept/x86_64.h"
#include "tests/fuzz/tools/mutate.h"

static void read_symbols(const Symtab *table, Bytes loaded) {
    Bytes file = {table->file, table->file_size};
    REQUIRE(is_within(file, table->symbols, table->count * sizeof *table->symbols));
    for (size_t i = 0; i < table->count; i++) {
        const char *name = symtab_function_name(table, i);
        REQUIRE(!name || is_within(file, name, strlen(name) + 1));
        const uint8_t *code = symtab_untouched_code(table, i, PROLOGUE_LIMIT);
        REQUIRE(!code || is_within(loaded, code, PROLOGUE_LIMIT));
    }
}

/* The input is both the file and the one segment that was loaded from it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input_file(data, size);
    Elf64_Phdr segment = {PT_LOAD, PF_R | PF_X, .p_filesz = size, .p_memsz = size};
    Module module = {
        .path = INPUT_PATH, .bias = (uint64_t)data, .segments = &segment, .segment_count = 1};
    Symtab table;
    if (symtab_open(&table, &module)) {
        read_symbols(&table, (Bytes){data, size});
        symtab_close(&table);
    }
    REQUIRE(!file_has_section(INPUT_PATH, ".text") || memmem(data, size, ".text", sizeof ".text"));
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
