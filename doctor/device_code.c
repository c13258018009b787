#include "doctor/device_code.h"

#include "doctor/device_image.h"
#include "symbolize/array.h"
#include "symbolize/elf_dynamic.h"

#include <string.h>

static bool has_target(const DeviceBuild *build, const Target *target) {
    for (size_t i = 0; i < build->target_count; i++)
        if (target_equals(&build->targets[i], target))
            return true;
    return false;
}

static void add_target(DeviceBuild *build, Target target) {
    if (build->target_count < TARGETS_MAX && !has_target(build, &target))
        build->targets[build->target_count++] = target;
}

/* Gives the image that stands for them all: one command compiled them, so one is unpacked. */
static FatbinImage add_targets(DeviceBuild *build, Bytes *entries) {
    FatbinImage chosen = {0};
    for (FatbinImage image; fatbin_take_image(entries, &image);) {
        if (image.header.kind != FATBIN_PTX && image.header.kind != FATBIN_CUBIN)
            continue;
        add_target(build, target_of(&image.header));
        if (chosen.header.kind != FATBIN_CUBIN)
            chosen = image;
    }
    return chosen;
}

static bool are_alike(const DeviceBuild *build, const DeviceBuild *other) {
    bool alike = build->debug == other->debug && build->target_count == other->target_count;
    for (size_t i = 0; alike && i < build->target_count; i++)
        alike = has_target(other, &build->targets[i]);
    return alike;
}

static void add_file(DeviceCode *code, const DeviceBuild *build, const char *name) {
    size_t index = 0;
    while (index < code->count && !are_alike(&code->builds[index], build))
        index++;
    if (index == code->count) {
        code->builds = array_with_room(code->builds, code->count, &code->capacity, sizeof *build);
        if (code->count == code->capacity)
            return;
        code->builds[code->count++] = *build;
    }
    names_add(&code->builds[index].files, name);
}

/* `build` holds the targets that the fatbin has beside its own. Returns whether it has code. */
static bool add_fatbin(DeviceCode *code, Bytes entries, DeviceBuild build) {
    FatbinImage image = add_targets(&build, &entries);
    DeviceImage found = {.name = "a damaged fatbin", .has_code = entries.failed};
    if (image.header.kind && !entries.failed)
        found = device_image_read(&image);
    build.debug = found.debug;
    if (found.has_code)
        add_file(code, &build, found.name);
    return found.has_code;
}

/* Whether nvlink made the fatbin at `address` out of relocatable ones. */
static bool is_linked(const ElfFile *file, uint64_t address) {
    const Elf64_Shdr *section = elf_file_section(file, ".nvFatBinSegment");
    Bytes wrappers = elf_file_read(file, section);
    FatbinWrapper wrapper;
    for (size_t at = 0; at + sizeof wrapper <= wrappers.size; at += sizeof wrapper) {
        memcpy(&wrapper, wrappers.data + at, sizeof wrapper);
        if (wrapper.magic == FATBIN_WRAPPER_MAGIC && wrapper.version == FATBIN_WRAPPER_LINKED &&
            elf_pointer_at(file, section->sh_addr + at + offsetof(FatbinWrapper, fatbin)) ==
                address)
            return true;
    }
    return false;
}

static bool are_linked(const ElfFile *file, const Elf64_Shdr *section, Bytes entries) {
    if (!section || !entries.size)
        return false;
    size_t offset = (size_t)(entries.data - elf_file_read(file, section).data);
    return is_linked(file, section->sh_addr + offset - sizeof(FatbinHeader));
}

/* With -rdc, the linked image mixes the flags of its objects, but those are kept too, for the
 * driver to link anew for another GPU. So they are described in its place, with its targets. */
DeviceCode device_code_read(const ElfFile *file) {
    DeviceCode code = {0};
    const Elf64_Shdr *section = elf_file_section(file, ".nv_fatbin");
    /* A driver API program may keep a fatbin among its constants. */
    const Bytes whole = section ? elf_file_read(file, section) : file->contents;
    Bytes entries;
    DeviceBuild linked = {0};
    for (Bytes rest = whole; fatbin_take(&rest, &entries);)
        if (are_linked(file, section, entries))
            add_targets(&linked, &entries);
    bool has_objects = false;
    Bytes objects = elf_file_read(file, elf_file_section(file, "__nv_relfatbin"));
    while (section && fatbin_take(&objects, &entries))
        has_objects |= add_fatbin(&code, entries, linked);
    for (Bytes rest = whole; fatbin_take(&rest, &entries);) {
        bool is_chance_match = !section && entries.failed;
        if (!is_chance_match && !(has_objects && are_linked(file, section, entries)))
            add_fatbin(&code, entries, (DeviceBuild){0});
    }
    return code;
}
