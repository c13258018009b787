#include "shim/intercept/symtab.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const void *part(const Symtab *table, uint64_t offset, uint64_t size, size_t alignment) {
    bool inside = offset <= table->file_size && size <= table->file_size - offset;
    return inside && offset % alignment == 0 ? table->file + offset : NULL;
}

static bool find_symbols(Symtab *table) {
    const Elf64_Ehdr *header = part(table, 0, sizeof *header, 8);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    const Elf64_Shdr *sections =
        part(table, header->e_shoff, header->e_shnum * sizeof *sections, 8);
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB || sections[i].sh_link >= header->e_shnum)
            continue;
        const Elf64_Shdr *strings = &sections[sections[i].sh_link];
        table->symbols = part(table, sections[i].sh_offset, sections[i].sh_size, 8);
        table->count = sections[i].sh_size / sizeof *table->symbols;
        table->strings = part(table, strings->sh_offset, strings->sh_size, 1);
        table->strings_size = strings->sh_size;
        return table->symbols && table->strings && table->strings_size &&
               !table->strings[table->strings_size - 1];
    }
    return false;
}

bool symtab_open(Symtab *table, const Module *module) {
    struct stat status;
    int file = open(module->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 && module->is_main)
        file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    const void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (contents == MAP_FAILED)
        return false;
    *table = (Symtab){.module = module, .file = contents, .file_size = size};
    if (find_symbols(table))
        return true;
    symtab_close(table);
    return false;
}

void symtab_close(Symtab *table) {
    munmap((void *)table->file, table->file_size);
}

const char *symtab_function_name(const Symtab *table, size_t index) {
    const Elf64_Sym *symbol = &table->symbols[index];
    bool defined = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
    return defined && symbol->st_name < table->strings_size ? table->strings + symbol->st_name
                                                            : NULL;
}

uint8_t *symtab_untouched_code(const Symtab *table, size_t index, size_t size) {
    uint64_t value = table->symbols[index].st_value;
    uint8_t *code = (uint8_t *)(table->module->bias + value);
    const Elf64_Phdr *segment = module_segment_at(table->module, (uint64_t)code);
    if (!segment || segment->p_flags != (PF_R | PF_X) ||
        value - segment->p_vaddr + size > segment->p_filesz)
        return NULL;
    const void *stored = part(table, value - segment->p_vaddr + segment->p_offset, size, 1);
    return stored && memcmp(stored, code, size) == 0 ? code : NULL;
}
