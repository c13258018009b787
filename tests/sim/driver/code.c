#include "tests/sim/driver/code.h"

#include "tests/sim/driver/cubin.h"

#include <string.h>

enum {
    OPERATION_MASK = 0x1ff,
    OPERATION_CALL = 0x143,
    // Each is followed by its form for global memory.
    OPERATION_LOAD = 0x180,
    OPERATION_STORE = 0x185,
    FORM_MASK = 0xe00,
    FORM_CONSTANT = 0xa00,
    ADDRESS_BANK = 4,
    LINE_REGISTER = 8,
    RELOCATION_64 = 2,
};

struct instruction {
    uint16_t opcode;
    uint8_t destination, source;
    uint32_t operand;
    uint64_t rest;
};

struct code {
    const struct instruction *first, *end;
};

static struct code code_of(const struct kernel *kernel) {
    const char *cubin = kernel->module->image.cubin;
    const Elf64_Shdr *text = cubin ? cubin_section(cubin, ".text.", kernel->name) : NULL;
    if (!text)
        return (struct code){0};
    const struct instruction *first = (const void *)(cubin + text->sh_offset);
    return (struct code){first, first + text->sh_size / sizeof *first};
}

static bool plays(enum role role, unsigned operation) {
    if (role == ROLE_ASSERT)
        return operation == OPERATION_CALL;
    unsigned access = role == ROLE_LOAD || role == ROLE_SPIN ? OPERATION_LOAD : OPERATION_STORE;
    return operation == access || operation == access + 1;
}

size_t code_played_offset(const struct kernel *kernel) {
    struct code code = code_of(kernel);
    for (const struct instruction *each = code.first; each < code.end; each++) {
        if (plays(kernel->role, each->opcode & OPERATION_MASK))
            return (each - code.first) * sizeof *each;
    }
    return 0;
}

// The compiler loads a number with whichever of these keeps the GPU's units evenly busy.
static bool loads_number(const struct instruction *instruction) {
    unsigned opcode = instruction->opcode & (FORM_MASK | OPERATION_MASK);
    return opcode == 0x802 || opcode == 0x424 || opcode == 0x431 || opcode == 0x435;
}

// The addresses of strings come from a bank of constants, which relocations fill.
static const Elf64_Sym *symbol_loaded_by(const char *cubin, const struct instruction *instruction) {
    const Elf64_Shdr *table = cubin_section(cubin, ".rela", ".nv.constant4")
                                  ?: cubin_section(cubin, ".rel", ".nv.constant4");
    if (!table || (instruction->opcode & FORM_MASK) != FORM_CONSTANT ||
        (instruction->operand >> 22 & 31) != ADDRESS_BANK)
        return NULL;
    for (size_t at = 0; at < table->sh_size; at += table->sh_entsize) {
        const Elf64_Rel *relocation = (const void *)(cubin + table->sh_offset + at);
        if (relocation->r_offset == (instruction->operand >> 6 & UINT16_MAX))
            return cubin_next_symbol(cubin, NULL) + ELF64_R_SYM(relocation->r_info);
    }
    return NULL;
}

static void take_string(struct assertion *assertion, const char *cubin, const Elf64_Sym *symbol) {
    const char *name = cubin_symbol_name(cubin, symbol);
    const char *text =
        cubin + cubin_section_at(cubin, symbol->st_shndx)->sh_offset + symbol->st_value;
    if (strstr(name, "__unnamed"))
        assertion->function = text;
    else if (strstr(name, "$str"))
        *(strstr(text, ".cu") ? &assertion->file : &assertion->expression) = text;
}

struct assertion code_assertion(const struct kernel *kernel) {
    struct assertion assertion = {"?", "?", "?", 0};
    const char *cubin = kernel->module->image.cubin;
    struct code code = code_of(kernel);
    for (const struct instruction *each = code.first;
         each != code.end && !plays(ROLE_ASSERT, each->opcode & OPERATION_MASK); each++) {
        const Elf64_Sym *symbol = symbol_loaded_by(cubin, each);
        if (symbol)
            take_string(&assertion, cubin, symbol);
        if (loads_number(each) && each->destination == LINE_REGISTER)
            assertion.line = each->operand;
    }
    return assertion;
}

static void apply(char *cubin, const Elf64_Shdr *table) {
    char *target = cubin + cubin_section_at(cubin, table->sh_info)->sh_offset;
    for (size_t at = 0; at < table->sh_size; at += table->sh_entsize) {
        const Elf64_Rela *relocation = (const void *)(cubin + table->sh_offset + at);
        if (ELF64_R_TYPE(relocation->r_info) != RELOCATION_64)
            continue;
        uint64_t value;
        memcpy(&value, target + relocation->r_offset, sizeof value);
        if (table->sh_type == SHT_RELA)
            value = relocation->r_addend;
        value += cubin_next_symbol(cubin, NULL)[ELF64_R_SYM(relocation->r_info)].st_value;
        memcpy(target + relocation->r_offset, &value, sizeof value);
    }
}

void code_relocate(char *cubin, const char *kernel, uint64_t address) {
    Elf64_Shdr *text = (Elf64_Shdr *)cubin_section(cubin, ".text.", kernel);
    text->sh_addr = address;
    for (const Elf64_Sym *symbol = NULL; (symbol = cubin_next_symbol(cubin, symbol));) {
        if (symbol->st_shndx == text - cubin_section_at(cubin, 0))
            ((Elf64_Sym *)symbol)->st_value += address;
    }
    for (size_t i = 0; i < ((const Elf64_Ehdr *)cubin)->e_shnum; i++) {
        const Elf64_Shdr *table = cubin_section_at(cubin, i);
        if ((table->sh_type == SHT_RELA || table->sh_type == SHT_REL) &&
            !(cubin_section_at(cubin, table->sh_info)->sh_flags & SHF_ALLOC))
            apply(cubin, table);
    }
}
