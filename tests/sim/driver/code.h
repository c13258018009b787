// Reads a kernel's machine code, for sm_70 and later, just enough to say where it faults.
#pragma once

#include "tests/sim/driver/module.h"

enum {
    INSTRUCTION_SIZE = 16
};

struct assertion {
    const char *file, *function, *expression;
    unsigned line;
};

// The offset of the kernel's first load, store or call, whichever its role makes; or else 0.
size_t code_played_offset(const struct kernel *kernel);
// The kernel must have just one assert. What cannot be found is "?" or 0.
struct assertion code_assertion(const struct kernel *kernel);
// Gives the kernel's code an address in a copy of its cubin, and applies it to the debug sections.
void code_relocate(char *cubin, const char *kernel, uint64_t address);
