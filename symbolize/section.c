#include "symbolize/section.h"

#include "symbolize/decompress.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The <elf.h> of glibc 2.17 has none of these. */
enum {
    FLAG_COMPRESSED = 1 << 11,
    TYPE_ZLIB = 1,
    TYPE_ZSTD = 2,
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

static void *read_contents(void *section) {
    section_contents(section);
    return NULL;
}

void sections_decompress(Section *sections, size_t count) {
    if (!count)
        return;
    pthread_t thread;
    bool started = sections->format != SECTION_PLAIN &&
                   pthread_create(&thread, NULL, read_contents, sections) == 0;
    sections_decompress(sections + 1, count - 1);
    if (started)
        pthread_join(thread, NULL);
}

void section_free(Section *section) {
    free(section->buffer);
    *section = (Section){0};
}
