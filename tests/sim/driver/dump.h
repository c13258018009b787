// Makes the bytes of a GPU core dump, with the tables and row sizes of driver 580.
#pragma once

#include "tests/sim/driver/node.h"

#include <elf.h>

enum {
    MAX_DUMP_SECTIONS = 16
};

// In the file the header comes first, then the contents in order, and the section headers last.
struct dump {
    Elf64_Ehdr header;
    char *contents[MAX_DUMP_SECTIONS];
    Elf64_Shdr sections[MAX_DUMP_SECTIONS];
    char names[512];
    size_t names_size;
};

// The launch is NULL if no kernel runs, and the fault is 0 for a kernel that was only stopped.
void dump_make(struct dump *dump, const struct context *context, const struct launch *launch,
               CUresult fault);
void dump_release(struct dump *dump);
