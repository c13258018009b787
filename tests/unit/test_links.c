/* The inputs of cuLink, which are kept for when its cubin is loaded. */
#include "shim/base/settings.h"
#include "shim/device/swap/links.h"
#include "tests/unit/calls.h"

#include <elf.h>

enum {
    STATE = 0x1000,
    INPUT_PTX = 1,
    INPUT_SIZE = 65 << 20, /* three fit */
    LINK_COUNT = 5
};

static char input[INPUT_SIZE];
static Elf64_Ehdr cubins[LINK_COUNT];

static uint32_t succeed(const Call *call) {
    (void)call;
    return 0;
}

static void make_link(size_t index) {
    uint64_t state = STATE;
    Elf64_Ehdr *cubin = &cubins[index];
    *cubin = (Elf64_Ehdr){.e_entry = index, .e_shoff = sizeof *cubin};
    memcpy(cubin->e_ident, ELFMAG, SELFMAG);
    input[0] = (char)index;
    links_follow(CALL("cuLinkCreate_v2", 0, 0, 0, (uint64_t)&state), succeed);
    links_follow(CALL("cuLinkAddData_v2", STATE, INPUT_PTX, (uint64_t)input, INPUT_SIZE), succeed);
    links_follow(CALL("cuLinkComplete", STATE, (uint64_t)&cubin), succeed);
    links_follow(CALL("cuLinkDestroy", STATE), succeed);
}

static Link *link_at(size_t index) {
    return link_that_made((Image){(const uint8_t *)&cubins[index], sizeof *cubins});
}

static bool is_kept(size_t index) {
    Link *link = link_at(index);
    CHECK(!link || link->inputs->bytes[0] == index);
    link_put_back(link);
    return link;
}

int main(void) {
    setenv("CUDACHECK_MODE", "deep", 1);
    settings_load();
    for (size_t i = 0; i < 3; i++)
        make_link(i);
    Link *in_use = link_at(0);
    make_link(3);
    CHECK(is_kept(0) && !is_kept(1) && is_kept(2) && is_kept(3));
    link_put_back(in_use);
    make_link(4);
    CHECK(!is_kept(0) && is_kept(2) && is_kept(3) && is_kept(4));
    return 0;
}
