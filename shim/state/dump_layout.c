#include "shim/state/dump_layout.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define SECTION_SMS (SHT_LOUSER + 11)
#define SECTION_LANES (SHT_LOUSER + 15)

enum {
    CODE_ILLEGAL_INSTRUCTION = 4,
    CODE_ASSERT = 12,
    ROW_LIMIT = 1024,
    SECTION_LIMIT = 1 << 24,
    SECTION_BATCH = 32,
};

/* The starts of the rows, which grow with the driver. */
typedef struct {
    uint32_t id, padding, exception;
} SmRow;

typedef struct {
    uint64_t address, offset_in_function;
    uint32_t id, thread[3], exception;
} LaneRow;

static bool read_at(int file, void *bytes, size_t size, uint64_t offset) {
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* A count past 65,279 is kept in the first section's size. */
static bool count_sections(int file, const Elf64_Ehdr *header, uint64_t *count) {
    Elf64_Shdr first = {.sh_size = header->e_shnum};
    bool known = header->e_shnum || read_at(file, &first, sizeof first, header->e_shoff);
    *count = first.sh_size;
    return known;
}

uint64_t dump_layout_end(int file) {
    Elf64_Ehdr header;
    uint64_t count;
    if (!read_at(file, &header, sizeof header, 0))
        return sizeof header;
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_shoff > INT32_MAX)
        return 0;
    if (!count_sections(file, &header, &count))
        return header.e_shoff + sizeof(Elf64_Shdr);
    return count <= SECTION_LIMIT ? header.e_shoff + count * sizeof(Elf64_Shdr) : 0;
}

static bool read_row(int file, const Elf64_Shdr *table, uint64_t index, void *row, size_t size) {
    return index < ROW_LIMIT && table->sh_entsize >= size &&
           index < table->sh_size / table->sh_entsize &&
           read_at(file, row, size, table->sh_offset + index * table->sh_entsize);
}

static bool sms_have(int file, const Elf64_Shdr *table, uint32_t code) {
    SmRow sm;
    for (uint64_t i = 0; read_row(file, table, i, &sm, sizeof sm); i++)
        if (sm.exception == code)
            return true;
    return false;
}

static bool has_assert(int file, const Elf64_Shdr *table) {
    return sms_have(file, table, CODE_ASSERT);
}

static bool has_illegal_instruction(int file, const Elf64_Shdr *table) {
    return sms_have(file, table, CODE_ILLEGAL_INSTRUCTION);
}

static bool has_stray_lane(int file, const Elf64_Shdr *table) {
    LaneRow lane;
    for (uint64_t i = 0; read_row(file, table, i, &lane, sizeof lane); i++)
        if (lane.exception == CODE_ILLEGAL_INSTRUCTION && lane.offset_in_function == lane.address)
            return true;
    return false;
}

static bool any_table(int file, uint32_t type, bool (*test)(int file, const Elf64_Shdr *table)) {
    Elf64_Ehdr header;
    uint64_t count;
    if (!read_at(file, &header, sizeof header, 0) || !count_sections(file, &header, &count))
        return false;
    Elf64_Shdr sections[SECTION_BATCH];
    for (uint64_t done = 0; done < count; done += SECTION_BATCH) {
        size_t batch = count - done < SECTION_BATCH ? count - done : SECTION_BATCH;
        if (!read_at(file, sections, batch * sizeof *sections,
                     header.e_shoff + done * sizeof *sections))
            return false;
        for (size_t i = 0; i < batch; i++)
            if (sections[i].sh_type == type && test(file, &sections[i]))
                return true;
    }
    return false;
}

Exception dump_layout_exception(int file) {
    if (any_table(file, SECTION_SMS, has_assert))
        return EXCEPTION_ASSERT;
    bool strayed = any_table(file, SECTION_SMS, has_illegal_instruction) &&
                   any_table(file, SECTION_LANES, has_stray_lane);
    return strayed ? EXCEPTION_STRAY_JUMP : EXCEPTION_OTHER;
}
