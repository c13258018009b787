/* The write that completes a core dump is refused, and so is any that cannot be kept. */
#include "shim/api/cuda_abi.h"
#include "shim/state/dump.h"
#include "tests/unit/unit.h"

#include <elf.h>
#include <stddef.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct {
    Elf64_Ehdr header;
    uint32_t sms[2][4];
    Elf64_Shdr sections[2];
} Dump;

static Dump dump_with(uint32_t exception, bool counts_in_first_section) {
    Dump dump = {.header = {ELFMAG, .e_shoff = offsetof(Dump, sections)}, .sms[1][2] = exception};
    if (counts_in_first_section)
        dump.sections[0].sh_size = 2;
    else
        dump.header.e_shnum = 2;
    dump.sections[1] = (Elf64_Shdr){.sh_type = SHT_LOUSER + 11,
                                    .sh_offset = offsetof(Dump, sms),
                                    .sh_size = sizeof dump.sms,
                                    .sh_entsize = sizeof dump.sms[0]};
    return dump;
}

/* Returns how many bytes had been offered when a write was refused, or 0 if none was. */
static size_t offer(const Dump *dump, size_t size, size_t piece) {
    size_t offered = 0;
    bool accepted = true;
    dump_forget();
    dump_begin();
    for (; offered < size && accepted; offered += piece)
        accepted = dump_add((const char *)dump + offered, piece);
    dump_end();
    return accepted ? 0 : offered;
}

static bool is_kept(void) {
    int file = dump_take();
    return file >= 0 && close(file) == 0;
}

int main(void) {
    for (size_t piece = 1; piece <= 32; piece *= 2)
        for (int extended = 0; extended < 2; extended++) {
            Dump dump = dump_with(12, extended);
            CHECK(offer(&dump, sizeof dump, piece) == sizeof dump && is_kept());
            CHECK(dump_native_status(STATUS_LAUNCH_FAILED) == STATUS_ASSERT);
        }

    Dump dump = dump_with(14, false);
    CHECK(offer(&dump, sizeof dump, 8) == sizeof dump);
    CHECK(dump_native_status(STATUS_LAUNCH_FAILED) == STATUS_LAUNCH_FAILED);
    CHECK(offer(&dump, sizeof dump - 8, 8) == 0 && !is_kept());

    dump.header.e_ident[0] = 0;
    CHECK(offer(&dump, sizeof dump, 8) == sizeof dump.header && !is_kept());

    dump = dump_with(14, false);
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){80, limit.rlim_max}) == 0);
    size_t refused_at = offer(&dump, sizeof dump, 8);
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    CHECK(refused_at == 88 && !is_kept());
    return 0;
}
