/* What a Binary is read from, for those who ask about the whole file and not about an address. */
#ifndef CUDACHECK_SYMBOLIZE_BINARY_PARTS_H
#define CUDACHECK_SYMBOLIZE_BINARY_PARTS_H

#include "symbolize/debug_info.h"
#include "symbolize/symbols.h"

typedef struct Binary Binary;

/* All of it belongs to the Binary. */
typedef struct {
    const ElfFile *file;
    const ElfFile *debug; /* NULL when there is no separate debug file */
    const Symbols *symbols;
    DebugInfo *info; /* NULL when there is no DWARF */
} BinaryParts;

/* The second reads the symbols and the DWARF, and the first does not. */
const ElfFile *binary_file(const Binary *binary);
BinaryParts binary_parts(Binary *binary);

#endif
