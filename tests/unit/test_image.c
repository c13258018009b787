/* PTX text, and images that are damaged or gone. The end-to-end tests read nvcc's own output. */
#include "shim/checks/image.h"
#include "tests/unit/unit.h"

#define LISTS(image, expected) CHECK_TEXT(image_architectures(image).text, expected)

static uint64_t text_image(const char *text) {
    return at_edge_of_memory(text, strlen(text) + 1);
}

static void test_ptx(void) {
    LISTS(
        text_image("//\n// Built for sm_52\n//\n\n.version 8.0\n.target sm_80\n.address_size 64\n"),
        "PTX for compute_80");
    LISTS(text_image(".version 8.0\n.target sm_90a, debug\n"), "PTX for compute_90a");
    LISTS(text_image(".version 8.8\r\n.target sm_100f\r\n"), "PTX for compute_100f");
    LISTS(text_image(".target sm_75"), "PTX for compute_75");
    LISTS(text_image(".version 8.0\n"), "");
    LISTS(text_image(""), "");
}

static void test_damage(void) {
    const uint64_t fatbin = 0x00100001ba55ed50, wrapper = 0x1466243b1;
    const uint64_t without_entries[] = {fatbin, UINT64_MAX};
    const uint64_t entry_without_size[16] = {fatbin, UINT64_MAX, 2};
    const uint64_t of_unloaded_code[] = {wrapper, unreadable_address()};
    LISTS(0, "");
    LISTS(unreadable_address(), "");
    LISTS(at_edge_of_memory("\177ELF", 4), "");
    LISTS(at_edge_of_memory(without_entries, sizeof without_entries), "");
    LISTS((uint64_t)entry_without_size, "");
    LISTS((uint64_t)of_unloaded_code, "");
}

int main(void) {
    test_ptx();
    test_damage();
    return 0;
}
