#include "tests/sim/driver/cubin.h"

#include <string.h>

enum {
    INFO_SIZED_FORMAT = 4
};

static const Elf64_Ehdr *header_of(const char *cubin) {
    return (const Elf64_Ehdr *)cubin;
}

size_t cubin_size(const char *cubin) {
    const Elf64_Ehdr *header = header_of(cubin);
    size_t sections_end = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    size_t segments_end = header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr);
    return sections_end > segments_end ? sections_end : segments_end;
}

unsigned cubin_architecture(const char *cubin) {
    const Elf64_Ehdr *header = header_of(cubin);
    return (header->e_ident[EI_ABIVERSION] >= 8 ? header->e_flags >> 8 : header->e_flags) & 0xff;
}

const Elf64_Shdr *cubin_section_at(const char *cubin, size_t index) {
    return (const Elf64_Shdr *)(cubin + header_of(cubin)->e_shoff) + index;
}

const Elf64_Shdr *cubin_section(const char *cubin, const char *prefix, const char *name) {
    const char *names = cubin + cubin_section_at(cubin, header_of(cubin)->e_shstrndx)->sh_offset;
    for (size_t i = 0; i < header_of(cubin)->e_shnum; i++) {
        const char *each = names + cubin_section_at(cubin, i)->sh_name;
        if (strncmp(each, prefix, strlen(prefix)) == 0 && strcmp(each + strlen(prefix), name) == 0)
            return cubin_section_at(cubin, i);
    }
    return NULL;
}

const Elf64_Sym *cubin_next_symbol(const char *cubin, const Elf64_Sym *previous) {
    const Elf64_Shdr *table = cubin_section(cubin, "", ".symtab");
    if (!table)
        return NULL;
    const Elf64_Sym *first = (const Elf64_Sym *)(cubin + table->sh_offset);
    const Elf64_Sym *next = previous ? previous + 1 : first;
    return next < first + table->sh_size / sizeof *first ? next : NULL;
}

const char *cubin_symbol_name(const char *cubin, const Elf64_Sym *symbol) {
    const Elf64_Shdr *names = cubin_section_at(cubin, cubin_section(cubin, "", ".symtab")->sh_link);
    return cubin + names->sh_offset + symbol->st_name;
}

static const unsigned char *after(const unsigned char *record) {
    return record + 4 + (record[0] == INFO_SIZED_FORMAT ? record[2] | record[3] << 8 : 0);
}

const void *cubin_next_info(const char *cubin, const char *kernel, int attribute,
                            const void *previous) {
    const Elf64_Shdr *info = cubin_section(cubin, ".nv.info.", kernel);
    const unsigned char *first = (const unsigned char *)cubin + info->sh_offset;
    for (const unsigned char *record = previous ? after(previous) : first;
         record < first + info->sh_size; record = after(record)) {
        if (record[1] == attribute)
            return record;
    }
    return NULL;
}
