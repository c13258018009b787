#include "shim/base/modules.h"

#include "common/file_stamp.h"
#include "shim/base/heap.h"
#include "shim/base/loader_lock.h"
#include "shim/base/lock.h"
#include "shim/base/mappings.h"
#include "shim/base/names.h"
#include "shim/base/unsanitized.h"

#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

typedef struct {
    Module module;
    const char *loader_name;
    uint64_t seen; /* the last version of the loader's list that held it */
} Entry;

static Entry *entries[MODULE_LIMIT + 1]; /* by number */
static unsigned entry_count;
static Entry *by_address[MODULE_LIMIT + 1]; /* the loaded ones */
static size_t loaded_count;
static _Atomic uint64_t known_version;
static atomic_bool lost_unwound_code;

const Elf64_Phdr *module_segment(const Module *module, uint32_t type) {
    for (size_t i = 0; i < module->segment_count; i++)
        if (module->segments[i].p_type == type)
            return &module->segments[i];
    return NULL;
}

const Elf64_Phdr *module_segment_at(const Module *module, uint64_t address) {
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        if (segment->p_type == PT_LOAD &&
            address - module->bias - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static void read_build_id(Module *module, const Elf64_Phdr *notes) {
    uint64_t at = module->bias + notes->p_vaddr;
    uint64_t end = at + notes->p_memsz;
    uint64_t mask = notes->p_align == 8 ? 7 : 3;
    if (!module_segment_at(module, at) || !module_segment_at(module, end - 1))
        return;
    while (at + sizeof(Elf64_Nhdr) <= end) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        const uint8_t *id = (const uint8_t *)((at + sizeof *note + note->n_namesz + mask) & ~mask);
        at = ((uint64_t)id + note->n_descsz + mask) & ~mask;
        if (at > end || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != 4 ||
            memcmp(note + 1, "GNU", 4) != 0 || note->n_descsz > sizeof module->build_id / 2)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++) {
            module->build_id[2 * i] = "0123456789abcdef"[id[i] >> 4];
            module->build_id[2 * i + 1] = "0123456789abcdef"[id[i] & 15];
        }
        return;
    }
}

static void read_layout(Module *module, const struct dl_phdr_info *info) {
    module->bias = info->dlpi_addr;
    module->segments = info->dlpi_phdr;
    module->segment_count = info->dlpi_phnum;
    module->start = UINT64_MAX;
    for (size_t i = 0; i < module->segment_count; i++) {
        const Elf64_Phdr *segment = &module->segments[i];
        uint64_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_NOTE && !module->build_id[0])
            read_build_id(module, segment);
        if (segment->p_type == PT_LOAD && start < module->start)
            module->start = start;
        if (segment->p_type == PT_LOAD && start + segment->p_memsz > module->end)
            module->end = start + segment->p_memsz;
    }
}

/* How many loaded modules start at or before `address`. */
static size_t rank_of(uint64_t address) {
    size_t low = 0;
    for (size_t high = loaded_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (by_address[middle]->module.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_same(const Entry *entry, const Module *module, const char *loader_name) {
    return entry->module.start == module->start && entry->module.end == module->end &&
           strcmp(entry->loader_name, loader_name) == 0 &&
           strcmp(entry->module.build_id, module->build_id) == 0;
}

static const char *path_of(const Module *module, const char *loader_name) {
    if (loader_name[0] == '/' || module->start == getauxval(AT_SYSINFO_EHDR))
        return loader_name;
    const char *path = mapped_file_at(module->start);
    if (!path && !loader_name[0])
        path = name_keep((const char *)getauxval(AT_EXECFN), PATH_MAX);
    return path ? path : loader_name;
}

/* No file matches the empty one. */
static const char *stamp_of(const char *path) {
    struct stat status;
    const char *stamp =
        stat(path, &status) == 0 ? name_keep(file_stamp(&status).text, SIZE_MAX) : NULL;
    return stamp ? stamp : "";
}

/* A library that is opened and closed in a loop keeps its one entry. */
static Entry *entry_for(const Module *module, const char *loader_name) {
    for (unsigned number = entry_count; number > 0; number--) {
        if (is_same(entries[number], module, loader_name)) {
            entries[number]->module.segments = module->segments;
            return entries[number];
        }
    }
    loader_name = name_keep(loader_name, PATH_MAX);
    Entry *entry = loader_name && entry_count < MODULE_LIMIT ? heap_allocate(sizeof *entry) : NULL;
    if (!entry)
        return NULL;
    memcpy(&entry->module, module, sizeof *module);
    entry->loader_name = loader_name;
    entry->module.path = path_of(module, loader_name);
    entry->module.stamp = module->build_id[0] ? NULL : stamp_of(entry->module.path);
    entry->module.is_main = entry_count == 0;
    entry->module.origin = origin_of_file(entry->module.path);
    entry->module.number = ++entry_count;
    return entries[entry_count] = entry;
}

static void note_loaded(const Module *module, const char *loader_name, uint64_t version) {
    size_t rank = rank_of(module->start);
    for (size_t i = rank; i > 0 && by_address[i - 1]->module.start == module->start; i--) {
        if (is_same(by_address[i - 1], module, loader_name)) {
            by_address[i - 1]->seen = version;
            return;
        }
    }
    Entry *entry = entry_for(module, loader_name);
    if (!entry)
        return;
    memmove(&by_address[rank + 1], &by_address[rank], (loaded_count++ - rank) * sizeof(void *));
    by_address[rank] = entry;
    entry->seen = version;
    entry->module.loaded = true;
}

/* Grows with each change. glibc's count of removals alone does not: it falls, even below zero, when
 * dlmopen loads several modules. */
static uint64_t version_of(const struct dl_phdr_info *info) {
    return (info->dlpi_adds << 32) + info->dlpi_subs;
}

/* ThreadSanitizer, a program's too, does not see the loader's lock. It excuses reads of the name,
 * but not of its last byte, so libc's string functions must not get there. */
UNSANITIZED static const char *copy_of_name(const volatile char *name) {
    static char copy[PATH_MAX]; /* under LOCK_MODULES */
    size_t length = 0;
    for (; name && name[length] && length < sizeof copy - 1; length++)
        copy[length] = name[length];
    copy[length] = '\0';
    return copy;
}

static int visit(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    uint64_t *version = context;
    *version = version_of(info);
    if (*version == known_version)
        return 1;
    Module module = {0};
    read_layout(&module, info);
    lock_take(LOCK_MODULES);
    if (module.start < module.end)
        note_loaded(&module, copy_of_name(info->dlpi_name), *version);
    lock_drop(LOCK_MODULES);
    return 0;
}

static void drop_unseen(uint64_t version) {
    size_t kept = 0;
    for (size_t i = 0; i < loaded_count; i++) {
        Entry *entry = by_address[i];
        if (entry->seen >= version) {
            by_address[kept++] = entry;
            continue;
        }
        entry->module.loaded = false;
        entry->module.attached = false;
        if (entry->module.unwound)
            lost_unwound_code = true;
    }
    loaded_count = kept;
}

void modules_refresh(void) {
    if (loader_is_stuck())
        return;
    uint64_t version = 0;
    loader_walk_begin();
    bool unchanged = dl_iterate_phdr(visit, &version);
    loader_walk_end();
    if (unchanged)
        return;
    lock_take(LOCK_MODULES);
    drop_unseen(version);
    if (version > known_version)
        known_version = version;
    lock_drop(LOCK_MODULES);
}

typedef struct {
    const Module *module;
    bool (*test)(const Module *module);
    bool is_current, passes;
} Inspection;

static int inspect(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    Inspection *inspection = context;
    inspection->is_current = version_of(info) == known_version;
    if (inspection->is_current && inspection->module->loaded)
        inspection->passes = inspection->test(inspection->module);
    return 1;
}

/* The loader unmaps nothing during a walk. */
bool module_passes(const Module *module, bool (*test)(const Module *module)) {
    Inspection inspection = {module, test};
    while (!inspection.is_current && !loader_is_stuck()) {
        modules_refresh();
        loader_walk_begin();
        dl_iterate_phdr(inspect, &inspection);
        loader_walk_end();
    }
    return inspection.passes;
}

void modules_containing(const uint64_t *addresses, Module **modules, size_t count) {
    lock_take(LOCK_MODULES);
    for (size_t i = 0; i < count; i++) {
        size_t rank = rank_of(addresses[i]);
        Module *module = rank ? &by_address[rank - 1]->module : NULL;
        modules[i] = module && addresses[i] < module->end ? module : NULL;
    }
    lock_drop(LOCK_MODULES);
}

Module *module_containing(uint64_t address) {
    Module *module;
    modules_containing(&address, &module, 1);
    return module;
}

Module *module_numbered(unsigned number) {
    lock_take(LOCK_MODULES);
    Module *module = number && number <= entry_count ? &entries[number]->module : NULL;
    lock_drop(LOCK_MODULES);
    return module;
}

bool modules_lost_unwound_code(void) {
    return lost_unwound_code;
}
