// Finds things in a cubin, which is trusted. Each search returns NULL when there is no such thing.
#pragma once

#include <elf.h>
#include <stddef.h>

size_t cubin_size(const char *cubin);
unsigned cubin_architecture(const char *cubin);
const Elf64_Shdr *cubin_section_at(const char *cubin, size_t index);
const Elf64_Shdr *cubin_section(const char *cubin, const char *prefix, const char *name);

// Walks the symbols, from NULL to NULL.
const Elf64_Sym *cubin_next_symbol(const char *cubin, const Elf64_Sym *previous);
const char *cubin_symbol_name(const char *cubin, const Elf64_Sym *symbol);

// Walks the records of one attribute in a kernel's .nv.info section, from NULL to NULL. A record's
// value starts at its fifth byte.
const void *cubin_next_info(const char *cubin, const char *kernel, int attribute,
                            const void *previous);
