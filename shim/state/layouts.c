#include "shim/state/layouts.h"

#include "common/fatbin_abi.h"
#include "common/lz4.h"
#include "shim/base/heap.h"

#include <elf.h>
#include <stdbool.h>
#include <string.h>

enum {
    FORMAT_SIZED = 4,
    ATTRIBUTE_PARAMETER = 0x17,
    ATTRIBUTE_LARGE_PARAMETER = 0x45,
    SIZE_SHIFT = 18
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

static int layout_in_entry(const FatbinEntry *entry, Image contents, const char *kernel,
                           Parameter *parameters) {
    if (!(entry->flags & FATBIN_LZ4))
        return layout_in_cubin(contents, kernel, parameters);
    size_t size = entry->unpacked_size;
    uint8_t *cubin = size <= FATBIN_UNPACKED_MAX ? heap_allocate(size) : NULL;
    Image packed = part_of(contents, 0, entry->packed_size);
    bool is_whole = cubin && lz4_unpack(packed.start, packed.size, cubin, size) == size;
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
