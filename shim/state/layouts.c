#include "shim/state/layouts.h"

#include "shim/api/fatbin.h"
#include "shim/base/heap.h"

#include <elf.h>
#include <string.h>

enum {
    FORMAT_SIZED = 4,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    SIZE_SHIFT = 18,
    UNPACKED_LIMIT = 1 << 30,
    LZ4_LEAST_MATCH = 4,
    LZ4_LONG = 15
};

typedef struct {
    uint8_t format, name;
    uint16_t size;
} Attribute;

typedef struct {
    uint32_t symbol;
    uint16_t ordinal, offset;
    uint32_t size_bits;
} ParameterAttribute;

/* Empty when it is not all inside. */
static Image part_of(Image image, uint64_t offset, uint64_t size) {
    bool fits = offset <= image.size && size <= image.size - offset;
    return fits ? (Image){image.start + offset, size} : (Image){image.start, 0};
}

static bool read_at(void *copy, size_t size, Image image, uint64_t offset) {
    Image part = part_of(image, offset, size);
    if (part.size)
        memcpy(copy, part.start, size);
    return part.size;
}

static int read_attributes(Image info, Parameter *parameters) {
    int count = 0;
    memset(parameters, 0, PARAMETER_LIMIT * sizeof *parameters);
    Attribute attribute;
    for (size_t at = 0; read_at(&attribute, sizeof attribute, info, at);) {
        at += sizeof attribute;
        if (attribute.format != FORMAT_SIZED)
            continue;
        ParameterAttribute found;
        bool is_large = attribute.name == ATTRIBUTE_LARGE_PARAMETER;
        if ((is_large || attribute.name == ATTRIBUTE_PARAMETER) &&
            read_at(&found, sizeof found, info, at) && found.ordinal < PARAMETER_LIMIT) {
            uint32_t size = is_large ? found.size_bits : found.size_bits >> SIZE_SHIFT;
            parameters[found.ordinal] = (Parameter){found.offset, (uint16_t)size};
            count = found.ordinal < count ? count : found.ordinal + 1;
        }
        at += attribute.size;
    }
    for (int i = 0; i < count; i++)
        if (!parameters[i].size)
            return -1;
    return count;
}

static bool is_info_of(Image names, uint32_t offset, const char *kernel) {
    static const char prefix[] = ".nv.info.";
    size_t size = strlen(kernel) + 1;
    Image name = part_of(names, offset, strlen(prefix) + size);
    return name.size && memcmp(name.start, prefix, strlen(prefix)) == 0 &&
           memcmp(name.start + strlen(prefix), kernel, size) == 0;
}

static int layout_in_cubin(Image cubin, const char *kernel, Parameter *parameters) {
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!read_at(&header, sizeof header, cubin, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return -1;
    Image table = part_of(cubin, header.e_shoff, header.e_shnum * sizeof section);
    if (!read_at(&section, sizeof section, table, header.e_shstrndx * sizeof section))
        return -1;
    Image names = part_of(cubin, section.sh_offset, section.sh_size);
    for (size_t at = 0; read_at(&section, sizeof section, table, at); at += sizeof section)
        if (is_info_of(names, section.sh_name, kernel))
            return read_attributes(part_of(cubin, section.sh_offset, section.sh_size), parameters);
    return -1;
}

static size_t read_length(Image packed, size_t *at, size_t length) {
    for (bool goes_on = length == LZ4_LONG; goes_on && *at < packed.size; (*at)++) {
        length += packed.start[*at];
        goes_on = packed.start[*at] == UINT8_MAX;
    }
    return length;
}

/* An LZ4 block: runs of literal bytes, each followed by a repeat of earlier output. */
static size_t unpack(Image packed, uint8_t *out, size_t capacity) {
    size_t done = 0;
    for (size_t at = 0; at < packed.size;) {
        uint8_t token = packed.start[at++];
        size_t length = read_length(packed, &at, token >> 4);
        if (length > capacity - done || (length && !read_at(out + done, length, packed, at)))
            break;
        done += length;
        uint16_t distance;
        if (!read_at(&distance, sizeof distance, packed, at + length))
            break;
        at += length + sizeof distance;
        length = read_length(packed, &at, token & LZ4_LONG) + LZ4_LEAST_MATCH;
        if (!distance || distance > done || length > capacity - done)
            break;
        for (; length; length--, done++)
            out[done] = out[done - distance];
    }
    return done;
}

static int layout_in_entry(const FatbinEntry *entry, Image contents, const char *kernel,
                           Parameter *parameters) {
    if (!(entry->flags & FATBIN_LZ4))
        return layout_in_cubin(contents, kernel, parameters);
    size_t size = entry->unpacked_size;
    uint8_t *cubin = size <= UNPACKED_LIMIT ? heap_allocate(size) : NULL;
    bool is_whole = cubin && unpack(part_of(contents, 0, entry->packed_size), cubin, size) == size;
    int count = is_whole ? layout_in_cubin((Image){cubin, size}, kernel, parameters) : -1;
    heap_release(cubin, size);
    return count;
}

int layout_in_image(Image image, const char *kernel, Parameter *parameters) {
    FatbinHeader header;
    if (!read_at(&header, sizeof header, image, 0) || header.magic != FATBIN_MAGIC)
        return layout_in_cubin(image, kernel, parameters);
    int count = -1;
    FatbinEntry entry;
    for (uint64_t at = header.header_size; count < 0 && read_at(&entry, sizeof entry, image, at);) {
        Image contents = part_of(image, at + entry.header_size, entry.size);
        if (!contents.size)
            break;
        if (entry.kind == FATBIN_CUBIN)
            count = layout_in_entry(&entry, contents, kernel, parameters);
        at += entry.header_size + entry.size;
    }
    return count;
}
