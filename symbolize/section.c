#include "symbolize/section.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The <elf.h> of glibc 2.17 has none of these. */
enum {
    FLAG_COMPRESSED = 1 << 11,
    TYPE_ZLIB = 1,
    TYPE_ZSTD = 2,
};

/* A greater ratio than either format can reach marks a damaged header. */
enum {
    COMPRESSION_RATIO_MAX = 1 << 16
};

Section section_of(Bytes bytes) {
    return (Section){.bytes = bytes, .size = bytes.size};
}

static Section compressed(Bytes bytes, SectionFormat format, uint64_t size) {
    if (size / COMPRESSION_RATIO_MAX >= bytes.size)
        return (Section){0};
    return (Section){.bytes = bytes, .format = format, .size = size};
}

static Section with_elf_header(Bytes bytes) {
    uint64_t type = bytes_take_number(&bytes, 4);
    bytes_take(&bytes, 4); /* reserved */
    uint64_t size = bytes_take_number(&bytes, 8);
    bytes_take(&bytes, 8); /* alignment */
    if (type != TYPE_ZLIB && type != TYPE_ZSTD)
        return (Section){0};
    return compressed(bytes, type == TYPE_ZLIB ? SECTION_ZLIB : SECTION_ZSTD, size);
}

static Section with_gnu_header(Bytes bytes) {
    Bytes magic = bytes_take(&bytes, 4);
    if (magic.failed || memcmp(magic.data, "ZLIB", magic.size) != 0)
        return (Section){0};
    uint64_t size = __builtin_bswap64(bytes_take_number(&bytes, 8));
    return compressed(bytes, SECTION_ZLIB, size);
}

Section section_find(const ElfFile *file, const char *name) {
    const Elf64_Shdr *header = elf_file_section(file, name);
    if (header) {
        Bytes bytes = elf_file_read(file, header);
        return header->sh_flags & FLAG_COMPRESSED ? with_elf_header(bytes) : section_of(bytes);
    }
    char gnu_name[NAME_MAX];
    snprintf(gnu_name, sizeof gnu_name, ".z%s", name + 1);
    return with_gnu_header(elf_file_read(file, elf_file_section(file, gnu_name)));
}

/* Loaded on demand, so that the build needs neither library and most runs load neither. */
static void *library_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return handle ? dlsym(handle, name) : NULL;
}

static bool decompress_zlib(Bytes from, void *to, size_t size) {
    int (*uncompress)(void *, unsigned long *, const void *, unsigned long) =
        library_function("libz.so.1", "uncompress");
    unsigned long written = size;
    return uncompress && uncompress(to, &written, from.data, from.size) == 0 && written == size;
}

static bool decompress_zstd(Bytes from, void *to, size_t size) {
    size_t (*decompress)(void *, size_t, const void *, size_t) =
        library_function("libzstd.so.1", "ZSTD_decompress");
    return decompress && decompress(to, size, from.data, from.size) == size;
}

Bytes section_contents(Section *section) {
    if (section->format == SECTION_PLAIN)
        return section->bytes;
    bool (*decompress)(Bytes, void *, size_t) =
        section->format == SECTION_ZLIB ? decompress_zlib : decompress_zstd;
    size_t size = section->size;
    void *buffer = malloc(size);
    if (buffer && decompress(section->bytes, buffer, size)) {
        *section =
            (Section){.bytes = {.data = buffer, .size = size}, .size = size, .buffer = buffer};
    } else {
        free(buffer);
        *section = (Section){0};
    }
    return section->bytes;
}

void section_free(Section *section) {
    free(section->buffer);
    *section = (Section){0};
}
