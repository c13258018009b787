/* Tells the library what a GPU core dump says. */
#ifndef CUDACHECK_REPORT_DUMP_REPLY_H
#define CUDACHECK_REPORT_DUMP_REPLY_H

#include <stdbool.h>
#include <stdio.h>

/* Writes these lines for the grid that faulted, or for each of up to four that hang:
 *     kernel SYMBOL
 *     grid X Y Z
 *     block X Y Z
 *     arguments HEX
 *     device OBJECT    as in docs/json.md
 * A store faults late, often after its grid has ended. Then the three lines in the middle are
 * left out, and the symbol is empty if several kernels could have run that code.
 * False when the dump is of no use. */
bool dump_reply_write(const char *path, bool is_hang, FILE *out);

#endif
