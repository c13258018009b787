/* A debug section of an ELF file, decompressed when it is first read. Knows zlib, zstd and the
 * older .zdebug_ sections. */
#ifndef CUDACHECK_SYMBOLIZE_SECTION_H
#define CUDACHECK_SYMBOLIZE_SECTION_H

#include "symbolize/elf_file.h"

typedef enum {
    SECTION_PLAIN,
    SECTION_ZLIB,
    SECTION_ZSTD,
} SectionFormat;

typedef struct {
    Bytes bytes;
    SectionFormat format;
    uint64_t size; /* once decompressed; 0 when the section is missing */
    void *buffer;
} Section;

/* `name` starts with ".debug_". The file must stay open. */
Section section_find(const ElfFile *file, const char *name);

/* A section that borrows `bytes`. */
Section section_of(Bytes bytes);

/* Empty when the section is missing or cannot be decompressed. Lasts until section_free. */
Bytes section_contents(Section *section);
void section_free(Section *section);

/* Decompresses them side by side, which in a large program is quicker than each at its first use.
 */
void sections_decompress(Section *sections, size_t count);

#endif
