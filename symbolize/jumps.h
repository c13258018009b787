/* Checks a function's list of tail calls against its code. Clang claims to list them all, but
 * leaves out those to functions that it has not described, such as methods defined elsewhere. */
#ifndef CUDACHECK_SYMBOLIZE_JUMPS_H
#define CUDACHECK_SYMBOLIZE_JUMPS_H

#include "symbolize/elf_file.h"
#include "symbolize/scopes.h"

/* False when some bytes of `function` read as a jump to other code that no call site describes.
 * Instructions are not decoded, so an operand may be taken for one. True when `file` holds no code,
 * as a debug file does not. */
bool jumps_are_listed(const ElfFile *file, const Scopes *scopes, const Scope *function);

#endif
