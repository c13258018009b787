/* Fatbins, as the library, the doctor and the rewriter read them. */
#include "doctor/device_image.h"
#include "instrument/image.h"
#include "shim/checks/image.h"
#include "shim/state/images.h"
#include "tests/fuzz/tools/mutate.h"

static void read_images(Bytes whole) {
    Bytes entries;
    for (Bytes rest = whole; fatbin_take(&rest, &entries);) {
        for (FatbinImage image; fatbin_take_image(&entries, &image);) {
            REQUIRE(is_within(whole, image.stored.data, image.stored.size));
            REQUIRE(is_within(whole, image.source.data, image.source.size));
            REQUIRE(is_within(whole, image.options.data, image.options.size));
            REQUIRE(memchr(device_image_read(&image).name, '\0', NAME_SIZE));
        }
    }
}

static void find_ptx(Bytes image, size_t object_count, unsigned architecture) {
    ImagePtx found;
    Message reason = {0};
    bool is_found = image_find_ptx(image, &image, object_count, architecture, &found, &reason);
    REQUIRE(is_found ? found.count && !reason.length : reason.length && !found.count);
    image_ptx_release(&found);
}

/* The driver's calls give an image's address, and no size. */
static void read_in_memory(Bytes whole) {
    let_peek_at(whole);
    Image image = image_at((uintptr_t)whole.data);
    REQUIRE(is_within(whole, image.start, image.size));
    REQUIRE(is_printable(image_architectures((uintptr_t)whole.data).text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static Parameter parameters[PARAMETER_LIMIT];
    int count = layout_in_image((Image){data, size}, "scale", parameters);
    REQUIRE(count >= -1 && count <= PARAMETER_LIMIT);
    for (int i = 0; i < count; i++)
        REQUIRE(parameters[i].size);
    Bytes image = {data, size};
    read_in_memory(image);
    read_images(image);
    find_ptx(image, 0, 90);
    find_ptx(image, 0, 120);
    find_ptx(image, 1, 90);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    return mutate_elf(data, size, capacity, seed);
}
