/* Follows the file number through a DWARF 5 line program. Each sequence starts in file 1, but
 * libdwarf 20210528 starts it in file 0, which puts the lines of a header in the file that includes
 * it. Clang does use file 0, so only the opcodes can tell the two apart. */
#ifndef CUDACHECK_SYMBOLIZE_ROW_FILES_H
#define CUDACHECK_SYMBOLIZE_ROW_FILES_H

#include "symbolize/bytes.h"

typedef struct {
    Bytes opcodes;
    Bytes operand_counts; /* of the standard opcodes, from 1 */
    uint64_t file;
} RowFiles;

/* `table` starts with the header of a line table of version 5. */
RowFiles row_files_start(Bytes table);

/* The file number of the next row, or UINT64_MAX after the last. */
uint64_t row_files_next(RowFiles *files);

#endif
