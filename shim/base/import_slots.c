#include "shim/base/import_slots.h"

#include "shim/base/lock.h"
#include "shim/base/x86_64_sizes.h"

#include <string.h>
#include <sys/mman.h>

static bool relocation_is_address(uint32_t type) {
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
}

bool import_next(const Dynamic *dynamic, size_t *cursor, Import *import) {
    while (*cursor < dynamic->calls.count + dynamic->data.count) {
        size_t index = (*cursor)++;
        const Elf64_Rela *relocation = index < dynamic->calls.count
                                           ? &dynamic->calls.items[index]
                                           : &dynamic->data.items[index - dynamic->calls.count];
        if (!relocation_is_address(ELF64_R_TYPE(relocation->r_info)) || relocation->r_addend)
            continue;
        const Elf64_Sym *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol->st_shndx != SHN_UNDEF)
            continue;
        import->name = dynamic->strings + symbol->st_name;
        import->slot = (void **)(dynamic->module->bias + relocation->r_offset);
        return true;
    }
    return false;
}

/* The loader protects only the whole pages of the RELRO segment. */
void import_slot_write(const Module *module, void **slot, const void *value) {
    const Elf64_Phdr *segment = module_segment_at(module, (uint64_t)slot);
    const Elf64_Phdr *relro = module_segment(module, PT_GNU_RELRO);
    if (!segment || !(segment->p_flags & PF_W) || (uint64_t)slot % sizeof *slot)
        return;
    uint64_t page = (uint64_t)slot / HOST_PAGE;
    uint64_t start = relro ? module->bias + relro->p_vaddr : 0;
    bool is_protected =
        relro && page >= start / HOST_PAGE && page < (start + relro->p_memsz) / HOST_PAGE;
    lock_take(LOCK_IMPORTS);
    if (!is_protected ||
        mprotect((void *)(page * HOST_PAGE), HOST_PAGE, PROT_READ | PROT_WRITE) == 0)
        __atomic_store_n(slot, (void *)value, __ATOMIC_RELEASE);
    if (is_protected)
        mprotect((void *)(page * HOST_PAGE), HOST_PAGE, PROT_READ);
    lock_drop(LOCK_IMPORTS);
}

void import_replace(const Dynamic *dynamic, const char *name, const void *replacement) {
    Import import;
    for (size_t cursor = 0; import_next(dynamic, &cursor, &import);)
        if (strcmp(import.name, name) == 0)
            import_slot_write(dynamic->module, import.slot, replacement);
}
