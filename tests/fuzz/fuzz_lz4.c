/* LZ4 blocks, held against liblz4 where the machine has it. */
#include "common/lz4.h"
#include "tests/fuzz/tools/fuzz.h"

#include <dlfcn.h>

enum {
    CAPACITY = 4096
};

typedef int Codec(const void *from, void *to, int size, int capacity);

static void check_packed_by_liblz4(const uint8_t *data, size_t size) {
    static void *library;
    library = library ? library : dlopen("liblz4.so.1", RTLD_NOW);
    if (!library || !size || size > CAPACITY)
        return;
    Codec *compress = (Codec *)dlsym(library, "LZ4_compress_default");
    uint8_t packed[2 * CAPACITY], *out = malloc(size);
    size_t packed_size = (size_t)compress(data, packed, (int)size, sizeof packed);
    REQUIRE(lz4_unpack(packed, packed_size, out, size) == size);
    REQUIRE(memcmp(out, data, size) == 0);
    free(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t whole[CAPACITY];
    size_t length = lz4_unpack(data, size, whole, sizeof whole);
    REQUIRE(length <= sizeof whole);
    for (size_t lack = 0; lack < 2 && lack < length; lack++) {
        uint8_t *tight = malloc(length - lack);
        size_t written = lz4_unpack(data, size, tight, length - lack);
        REQUIRE(lack ? written < length : written == length);
        REQUIRE(memcmp(tight, whole, written) == 0);
        free(tight);
    }
    check_packed_by_liblz4(data, size);
    return 0;
}
