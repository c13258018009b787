/* Finds the rest of a unit that was compiled with -gsplit-dwarf: in the package BINARY.dwp, else in
 * its .dwo file, where it was compiled or beside the binary. */
#ifndef CUDACHECK_SYMBOLIZE_SPLIT_H
#define CUDACHECK_SYMBOLIZE_SPLIT_H

#include "symbolize/reader.h"

/* A .dwp file. Its reader is never started: each unit gets one over its own parts. */
typedef struct {
    ElfFile *file; /* NULL when there is no package */
    Section index;
    Reader whole;
} Package;

typedef struct {
    ElfFile *file; /* NULL when the unit is in the package */
    Reader reader;
    Dwarf_Die root;
} SplitUnit;

/* Fills zeroed `package` from `binary_path`.dwp. False, with nothing to close, when there is none.
 */
bool package_open(Package *package, const char *binary_path);
void package_close(Package *package);

/* NULL when `skeleton` is a whole unit, or when no file has a unit with its id. The package must
 * stay open. */
SplitUnit *split_unit_open(const UnitHeader *skeleton, Package *package, const char *binary_path);
void split_unit_close(SplitUnit *unit);

#endif
