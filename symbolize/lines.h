/* The line table of one unit. */
#ifndef CUDACHECK_SYMBOLIZE_LINES_H
#define CUDACHECK_SYMBOLIZE_LINES_H

#include "symbolize/reader.h"
#include "symbolize/spans.h"

typedef struct {
    Spans rows;
    char **files;
    size_t file_count;
} Lines;

typedef struct {
    const char *file; /* NULL when unknown */
    unsigned line;    /* 0 when unknown */
} Location;

/* Fills zeroed `lines` with as much as can be read, for the addresses in `code`. */
void lines_read(Lines *lines, Reader *reader, Dwarf_Die unit, const Spans *code);
void lines_free(Lines *lines);

Location lines_find(const Lines *lines, uint64_t address);

/* The path of the file with this number, as DW_AT_call_file counts them, or NULL. */
const char *lines_file(const Lines *lines, uint64_t number);

#endif
