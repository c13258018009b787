#include "symbolize/split.h"

#include "symbolize/die.h"
#include "symbolize/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The tables of .debug_cu_index (DWARF 5, section 7.3.5.3). */
typedef struct {
    uint64_t version;
    uint64_t column_count;
    Bytes ids, rows, columns, offsets, sizes;
} Index;

bool package_open(Package *package, const char *binary_path) {
    char *path;
    if (asprintf(&path, "%s.dwp", binary_path) < 0)
        return false;
    package->file = elf_file_open(path);
    free(path);
    if (!package->file)
        return false;
    package->index = section_find(package->file, ".debug_cu_index");
    reader_find_sections(&package->whole, package->file, true);
    return true;
}

void package_close(Package *package) {
    reader_close(&package->whole);
    section_free(&package->index);
    elf_file_close(package->file);
}

static Index read_index(Bytes bytes) {
    Index index;
    index.version = bytes_take_number(&bytes, 4);
    index.column_count = bytes_take_number(&bytes, 4);
    uint64_t row_count = bytes_take_number(&bytes, 4);
    uint64_t slot_count = bytes_take_number(&bytes, 4);
    index.ids = bytes_take(&bytes, 8 * slot_count);
    index.rows = bytes_take(&bytes, 4 * slot_count);
    index.columns = bytes_take(&bytes, 4 * index.column_count);
    index.offsets = bytes_take(&bytes, index.columns.size * row_count);
    index.sizes = bytes_take(&bytes, index.columns.size * row_count);
    return index;
}

/* Rows count from 1; 0 is none. */
static uint64_t find_row(Index *index, uint64_t id) {
    for (size_t slot = 0; slot < index->ids.size / 8; slot++)
        if (bytes_number_at(&index->ids, slot, 8) == id)
            return bytes_number_at(&index->rows, slot, 4);
    return 0;
}

static Section part_of(Section *whole, Index *index, uint64_t row, uint64_t kind) {
    for (size_t column = 0; column < index->columns.size / 4; column++) {
        if (bytes_number_at(&index->columns, column, 4) != kind)
            continue;
        uint64_t cell = (row - 1) * index->column_count + column;
        uint64_t offset = bytes_number_at(&index->offsets, cell, 4);
        uint64_t size = bytes_number_at(&index->sizes, cell, 4);
        return section_of(bytes_slice(section_contents(whole), offset, size));
    }
    return (Section){0};
}

static uint64_t dwo_id_of(const UnitHeader *header) {
    return die_number_or(header->root, DW_AT_GNU_dwo_id, header->dwo_id);
}

static bool find_root(SplitUnit *unit, uint64_t id) {
    if (!reader_start(&unit->reader))
        return false;
    UnitHeader header;
    while (reader_next_unit(&unit->reader, &header)) {
        if (header.root && dwo_id_of(&header) == id) {
            unit->root = header.root;
            return true;
        }
        die_free(header.root);
    }
    return false;
}

static bool open_in_package(SplitUnit *unit, Package *package, uint64_t id) {
    Index index = read_index(section_contents(&package->index));
    uint64_t row = find_row(&index, id);
    if (!row)
        return false;
    unit->reader = (Reader){.split = true};
    Section *whole = package->whole.sections;
    Section *parts = unit->reader.sections;
    parts[DEBUG_STR] = section_of(section_contents(&whole[DEBUG_STR]));
    parts[DEBUG_INFO] = part_of(&whole[DEBUG_INFO], &index, row, DW_SECT_INFO);
    parts[DEBUG_ABBREV] = part_of(&whole[DEBUG_ABBREV], &index, row, DW_SECT_ABBREV);
    parts[DEBUG_STR_OFFSETS] = part_of(&whole[DEBUG_STR_OFFSETS], &index, row, DW_SECT_STR_OFFSETS);
    if (index.version >= 5)
        parts[DEBUG_RNGLISTS] = part_of(&whole[DEBUG_RNGLISTS], &index, row, DW_SECT_RNGLISTS);
    if (find_root(unit, id))
        return true;
    reader_close(&unit->reader);
    return false;
}

/* Takes over `path`. */
static bool open_in_file(SplitUnit *unit, char *path, uint64_t id) {
    unit->file = elf_file_open(path);
    free(path);
    if (!unit->file)
        return false;
    reader_find_sections(&unit->reader, unit->file, true);
    if (find_root(unit, id))
        return true;
    reader_close(&unit->reader);
    elf_file_close(unit->file);
    return false;
}

SplitUnit *split_unit_open(const UnitHeader *skeleton, Package *package, const char *binary_path) {
    const char *name = die_string(skeleton->root, DW_AT_dwo_name);
    if (!name)
        name = die_string(skeleton->root, DW_AT_GNU_dwo_name);
    SplitUnit *unit = name ? calloc(1, sizeof *unit) : NULL;
    if (!unit)
        return NULL;
    uint64_t id = dwo_id_of(skeleton);
    const char *slash = strrchr(name, '/');
    if (open_in_package(unit, package, id) ||
        open_in_file(unit, path_join(die_string(skeleton->root, DW_AT_comp_dir), name), id) ||
        open_in_file(unit, path_beside(binary_path, name), id) ||
        (slash && open_in_file(unit, path_beside(binary_path, slash + 1), id)))
        return unit;
    free(unit);
    return NULL;
}

void split_unit_close(SplitUnit *unit) {
    if (!unit)
        return;
    die_free(unit->root);
    reader_close(&unit->reader);
    elf_file_close(unit->file);
    free(unit);
}
