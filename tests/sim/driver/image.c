#include "tests/sim/driver/image.h"

#include "tests/sim/driver/device.h"
#include "tests/sim/driver/handle.h"

#include <ctype.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define FATBIN_MAGIC "\x50\xed\x55\xba"

enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2
};
enum {
    INFO_SIZED_FORMAT = 4,
    INFO_MAX_THREADS = 5
};
enum {
    RESERVED_SHARED_MEMORY = 1024
};

struct wrapper {
    uint32_t magic, version;
    const char *fatbin;
};

struct fatbin {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
};

struct entry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3];
    uint32_t architecture;
};

static bool starts_with(const void *data, const char *magic) {
    return strncmp(data, magic, strlen(magic)) == 0;
}

static char *copy_of(const void *data, size_t size) {
    return memcpy(allocate_or_abort(size + 1), data, size);
}

static bool runs_on_device(int kind, unsigned long architecture) {
    return kind == ENTRY_PTX ? architecture <= DEVICE_ARCHITECTURE
                             : kind == ENTRY_CUBIN && architecture == DEVICE_ARCHITECTURE;
}

static void open_fatbin(struct image *image, const struct fatbin *fatbin) {
    const char *next = (const char *)fatbin + fatbin->header_size;
    for (const char *end = next + fatbin->size; next < end;) {
        const struct entry *entry = (const struct entry *)next;
        const char *code = next + entry->header_size;
        image->runs_on_device |= runs_on_device(entry->kind, entry->architecture);
        if (!image->cubin && entry->size && starts_with(code, ELFMAG))
            image->cubin = copy_of(code, entry->size);
        next = code + entry->size;
    }
}

static unsigned architecture_of(const Elf64_Ehdr *cubin) {
    return (cubin->e_ident[EI_ABIVERSION] >= 8 ? cubin->e_flags >> 8 : cubin->e_flags) & 0xff;
}

static void open_cubin(struct image *image, const Elf64_Ehdr *cubin) {
    image->runs_on_device = runs_on_device(ENTRY_CUBIN, architecture_of(cubin));
    image->cubin = copy_of(cubin, cubin->e_shoff + cubin->e_shnum * sizeof(Elf64_Shdr));
}

static CUresult open_ptx(struct image *image, const char *text) {
    static const char directive[] = ".target sm_";
    const char *target = strstr(text, directive);
    if (!target)
        return fail(CUDA_ERROR_INVALID_IMAGE, "The image is not a fatbin, a cubin or PTX");
    image->runs_on_device =
        runs_on_device(ENTRY_PTX, strtoul(target + strlen(directive), NULL, 10));
    image->ptx = copy_of(text, strlen(text));
    return CUDA_SUCCESS;
}

CUresult image_open(struct image *image, const void *data) {
    *image = (struct image){0};
    if (starts_with(data, WRAPPER_MAGIC))
        data = ((const struct wrapper *)data)->fatbin;
    if (starts_with(data, FATBIN_MAGIC))
        open_fatbin(image, data);
    else if (starts_with(data, ELFMAG))
        open_cubin(image, data);
    else
        return open_ptx(image, data);
    return CUDA_SUCCESS;
}

void image_close(struct image *image) {
    free(image->cubin);
    free(image->ptx);
}

static const Elf64_Shdr *section_at(const char *cubin, size_t index) {
    return (const Elf64_Shdr *)(cubin + ((const Elf64_Ehdr *)cubin)->e_shoff) + index;
}

static const Elf64_Shdr *find_section(const char *cubin, const char *prefix, const char *name) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
    const char *names = cubin + section_at(cubin, header->e_shstrndx)->sh_offset;
    for (size_t i = 0; i < header->e_shnum; i++) {
        const char *each = names + section_at(cubin, i)->sh_name;
        if (starts_with(each, prefix) && strcmp(each + strlen(prefix), name) == 0)
            return section_at(cubin, i);
    }
    return NULL;
}

// __launch_bounds__ is one of the records in the kernel's .nv.info section.
static int read_max_threads(const char *cubin, const Elf64_Shdr *info) {
    const unsigned char *record = (const unsigned char *)cubin + info->sh_offset;
    for (const unsigned char *end = record + info->sh_size; record < end;) {
        const int *size = (const int *)(record + 4);
        if (record[1] == INFO_MAX_THREADS)
            return size[0] * size[1] * size[2];
        record += 4 + (record[0] == INFO_SIZED_FORMAT ? record[2] | record[3] << 8 : 0);
    }
    return DEVICE_MAX_THREADS;
}

static int read_shared_memory(const char *cubin, const char *name) {
    const Elf64_Shdr *shared = find_section(cubin, ".nv.shared.", name);
    int size = shared ? (int)shared->sh_size : 0;
    bool includes_reserve = architecture_of((const Elf64_Ehdr *)cubin) >= 90;
    return includes_reserve && size >= RESERVED_SHARED_MEMORY ? size - RESERVED_SHARED_MEMORY
                                                              : size;
}

// Returns the first place where the name stands as a whole word.
static const char *find_word(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        unsigned char after = at[strlen(name)];
        if (at > text && isspace((unsigned char)at[-1]) && !isalnum(after) && after != '_')
            return at;
    }
    return NULL;
}

bool image_find_kernel(const struct image *image, const char *name, struct kernel_limits *limits) {
    *limits = (struct kernel_limits){DEVICE_ARCHITECTURE, DEVICE_MAX_THREADS, 0};
    if (!image->cubin)
        return !image->ptx || find_word(image->ptx, name);
    const Elf64_Shdr *info = find_section(image->cubin, ".nv.info.", name);
    if (!info)
        return false;
    limits->architecture = (int)architecture_of((const Elf64_Ehdr *)image->cubin);
    limits->max_threads = read_max_threads(image->cubin, info);
    limits->static_shared_memory = read_shared_memory(image->cubin, name);
    return true;
}

// A declaration ends in a type, the name and perhaps a count: .b8 table[64]
static bool find_ptx_variable(const char *ptx, const char *name, struct variable_layout *layout) {
    const char *word = find_word(ptx, name);
    const char *type = word ? memrchr(ptx, '.', word - ptx) : NULL;
    if (!type)
        return false;
    const char *after = word + strlen(name);
    size_t count = *after == '[' ? strtoul(after + 1, NULL, 10) : 1;
    *layout = (struct variable_layout){.size = count * strtoul(type + 2, NULL, 10) / 8};
    return layout->size > 0;
}

bool image_find_variable(const struct image *image, const char *name,
                         struct variable_layout *layout) {
    const char *cubin = image->cubin;
    const Elf64_Shdr *table = cubin ? find_section(cubin, "", ".symtab") : NULL;
    if (!table)
        return image->ptx && find_ptx_variable(image->ptx, name, layout);
    const Elf64_Sym *symbols = (const Elf64_Sym *)(cubin + table->sh_offset);
    const char *names = cubin + section_at(cubin, table->sh_link)->sh_offset;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
            strcmp(names + symbol->st_name, name) != 0)
            continue;
        const Elf64_Shdr *home = section_at(cubin, symbol->st_shndx);
        const char *bytes = cubin + home->sh_offset + symbol->st_value;
        *layout =
            (struct variable_layout){symbol->st_size, home->sh_type == SHT_PROGBITS ? bytes : NULL};
        return layout->size > 0;
    }
    return false;
}
