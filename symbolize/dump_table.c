#include "symbolize/dump_table.h"

enum {
    MACHINE_CUDA = 190
};

ElfFile *dump_open(const char *path) {
    ElfFile *file = elf_file_open(path);
    const Elf64_Ehdr *header = file ? (const Elf64_Ehdr *)file->contents.data : NULL;
    if (header && header->e_type == ET_CORE && header->e_machine == MACHINE_CUDA &&
        file->section_count)
        return file;
    elf_file_close(file);
    return NULL;
}

static bool has_type(const ElfFile *dump, size_t section, DumpType type) {
    return section && section < dump->section_count &&
           dump->sections[section].sh_type == SHT_LOUSER + (uint32_t)type;
}

size_t dump_next(const ElfFile *dump, DumpType type, size_t previous) {
    for (size_t i = previous + 1; i < dump->section_count; i++) {
        if (has_type(dump, i, type))
            return i;
    }
    return 0;
}

size_t dump_child(const ElfFile *dump, DumpRow row, DumpType type) {
    for (size_t i = dump_next(dump, type, 0); i && row.section; i = dump_next(dump, type, i)) {
        if (dump->sections[i].sh_link == row.section && dump->sections[i].sh_info == row.index)
            return i;
    }
    return 0;
}

DumpRow dump_parent(const ElfFile *dump, size_t section, DumpType type) {
    const Elf64_Shdr *header = &dump->sections[section];
    if (!section || !has_type(dump, header->sh_link, type) ||
        header->sh_info >= dump_row_count(dump, header->sh_link, SIZE_MAX))
        return (DumpRow){0};
    return (DumpRow){header->sh_link, header->sh_info};
}

Bytes dump_contents(const ElfFile *dump, size_t section) {
    return elf_file_read(dump, section ? &dump->sections[section] : NULL);
}

size_t dump_row_count(const ElfFile *dump, size_t section, size_t most) {
    uint64_t row_size = dump->sections[section].sh_entsize;
    size_t count = row_size ? dump_contents(dump, section).size / row_size : 0;
    return count < most ? count : most;
}

static uint64_t field(const ElfFile *dump, DumpRow row, size_t offset, size_t width) {
    uint64_t row_size = dump->sections[row.section].sh_entsize;
    Bytes bytes = bytes_slice(dump_contents(dump, row.section), row.index * row_size, row_size);
    bytes_take(&bytes, offset);
    return bytes_take_number(&bytes, width);
}

uint32_t dump_u32(const ElfFile *dump, DumpRow row, size_t offset) {
    return (uint32_t)field(dump, row, offset, sizeof(uint32_t));
}

uint64_t dump_u64(const ElfFile *dump, DumpRow row, size_t offset) {
    return field(dump, row, offset, sizeof(uint64_t));
}

Dimensions dump_dimensions(const ElfFile *dump, DumpRow row, size_t offset) {
    return (Dimensions){dump_u32(dump, row, offset), dump_u32(dump, row, offset + 4),
                        dump_u32(dump, row, offset + 8)};
}
