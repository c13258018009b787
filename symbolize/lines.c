#include "symbolize/lines.h"

#include "symbolize/die.h"
#include "symbolize/path.h"
#include "symbolize/row_files.h"

#include <stdlib.h>

typedef struct {
    Dwarf_Addr address;
    Dwarf_Unsigned file;
    Dwarf_Unsigned line;
    Dwarf_Bool ends_sequence;
} Row;

/* Folder 0 is the one that the compiler ran in, which all others may be relative to. */
static char *read_path(Dwarf_Line_Context table, Dwarf_Signed number, const char *compiled_in) {
    const char *name;
    Dwarf_Unsigned folder_number, time, size;
    Dwarf_Form_Data16 *checksum;
    if (dwarf_srclines_files_data_b(table, number, &name, &folder_number, &time, &size, &checksum,
                                    IGNORED_ERROR) != DW_DLV_OK ||
        !name)
        return NULL;
    const char *folder = NULL;
    if (folder_number && dwarf_srclines_include_dir_data(table, (Dwarf_Signed)folder_number,
                                                         &folder, IGNORED_ERROR) != DW_DLV_OK)
        return NULL;
    char *relative = path_join(folder, name);
    char *path = relative ? path_join(compiled_in, relative) : NULL;
    free(relative);
    return path;
}

static void read_files(Lines *lines, Dwarf_Line_Context table, const char *compiled_in) {
    Dwarf_Signed first, count, end;
    if (dwarf_srclines_files_indexes(table, &first, &count, &end, IGNORED_ERROR) != DW_DLV_OK ||
        first < 0 || end <= 0)
        return;
    lines->files = calloc((size_t)end, sizeof *lines->files);
    if (!lines->files)
        return;
    lines->file_count = (size_t)end;
    for (Dwarf_Signed number = first; number < end; number++)
        lines->files[number] = read_path(table, number, compiled_in);
}

static bool read_row(Dwarf_Line line, Row *row) {
    return dwarf_lineaddr(line, &row->address, IGNORED_ERROR) == DW_DLV_OK &&
           dwarf_line_srcfileno(line, &row->file, IGNORED_ERROR) == DW_DLV_OK &&
           dwarf_lineno(line, &row->line, IGNORED_ERROR) == DW_DLV_OK &&
           dwarf_lineendsequence(line, &row->ends_sequence, IGNORED_ERROR) == DW_DLV_OK;
}

/* A row lasts until the next. A sequence that starts outside the code is of a dropped function. */
static void read_rows(Lines *lines, Dwarf_Line_Context table, RowFiles *files, const Spans *code) {
    Dwarf_Line *rows;
    Dwarf_Signed count;
    if (dwarf_srclines_from_linecontext(table, &rows, &count, IGNORED_ERROR) != DW_DLV_OK)
        return;
    Row previous = {.ends_sequence = true};
    Row row;
    bool in_code = false;
    for (Dwarf_Signed i = 0; i < count && read_row(rows[i], &row); i++) {
        if (files)
            row.file = row_files_next(files);
        if (previous.ends_sequence)
            in_code = spans_find(code, row.address) != NULL;
        else if (in_code)
            spans_add(&lines->rows, previous.address, row.address,
                      previous.file << 32 | (uint32_t)previous.line);
        previous = row;
    }
    spans_sort(&lines->rows);
}

void lines_read(Lines *lines, Reader *reader, Dwarf_Die unit, const Spans *code) {
    Dwarf_Unsigned version;
    Dwarf_Small table_count;
    Dwarf_Line_Context table;
    if (dwarf_srclines_b(unit, &version, &table_count, &table, IGNORED_ERROR) != DW_DLV_OK)
        return;
    read_files(lines, table, die_string(unit, DW_AT_comp_dir));
    RowFiles files = row_files_start(bytes_from(section_contents(&reader->sections[DEBUG_LINE]),
                                                die_number_or(unit, DW_AT_stmt_list, 0)));
    read_rows(lines, table, version == 5 ? &files : NULL, code);
    dwarf_srclines_dealloc_b(table);
}

void lines_free(Lines *lines) {
    for (size_t i = 0; i < lines->file_count; i++)
        free(lines->files[i]);
    free(lines->files);
    spans_free(&lines->rows);
}

const char *lines_file(const Lines *lines, uint64_t number) {
    return number < lines->file_count ? lines->files[number] : NULL;
}

Location lines_find(const Lines *lines, uint64_t address) {
    const Span *row = spans_find(&lines->rows, address);
    if (!row)
        return (Location){0};
    return (Location){.file = lines_file(lines, row->value >> 32), .line = (uint32_t)row->value};
}
