#include "symbolize/jumps.h"

#include <string.h>

/* x86-64 opcodes. Each of these jumps ends in a 32-bit distance from the next instruction. */
enum {
    JUMP = 0xe9,
    TWO_BYTE_OPCODE = 0x0f,
    JUMP_IF = 0x80, /* the low four bits are the condition */
    INDIRECT = 0xff,
    JUMP_THROUGH_SLOT = 0x25,
    DISTANCE_SIZE = 4
};

static const Elf64_Shdr *section_at(const ElfFile *file, uint64_t address, uint64_t flag) {
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_flags & flag && address - section->sh_addr < section->sh_size)
            return section;
    }
    return NULL;
}

static Bytes code_at(const ElfFile *file, uint64_t address) {
    const Elf64_Shdr *section = section_at(file, address, SHF_EXECINSTR);
    if (!section || section->sh_type == SHT_NOBITS)
        return (Bytes){0};
    return bytes_from(elf_file_read(file, section), address - section->sh_addr);
}

/* The length of the jump at the start of `code`, which is at `address`, if it leaves `function`;
 * otherwise 0. */
static size_t leaving_jump(const ElfFile *file, const Scopes *scopes, const Scope *function,
                           Bytes code, uint64_t address) {
    size_t length = (code.data[0] == JUMP ? 1U : 2U) + DISTANCE_SIZE;
    if (code.size < length)
        return 0;
    int32_t distance;
    memcpy(&distance, code.data + length - DISTANCE_SIZE, sizeof distance);
    uint64_t target = address + length + (uint64_t)(int64_t)distance;
    if (code.data[0] == INDIRECT && code.data[1] == JUMP_THROUGH_SLOT)
        return section_at(file, target, SHF_WRITE) ? length : 0;
    bool is_direct = code.data[0] == JUMP ||
                     (code.data[0] == TWO_BYTE_OPCODE && (code.data[1] & 0xf0) == JUMP_IF);
    if (!is_direct || !section_at(file, target, SHF_EXECINSTR))
        return 0;
    return scopes_function(scopes, scopes_find(scopes, target)) == function ? 0 : length;
}

static bool is_listed(const CallSites *sites, uint64_t address, size_t length) {
    for (size_t i = 0; i < sites->count; i++)
        if (sites->items[i].is_tail && sites->items[i].address - address < length)
            return true;
    return false;
}

bool jumps_are_listed(const ElfFile *file, const Scopes *scopes, const Scope *function) {
    for (size_t i = 0; i < scopes->ranges.count; i++) {
        const Span *range = &scopes->ranges.items[i];
        if (&scopes->items[range->value] != function)
            continue;
        Bytes code = code_at(file, range->start);
        for (uint64_t at = range->start; at < range->end && code.size; at++) {
            size_t length = leaving_jump(file, scopes, function, code, at);
            if (length && !is_listed(&scopes->calls, at, length))
                return false;
            code = bytes_from(code, 1);
        }
    }
    return true;
}
