/* Each shape of copy and memset, read from its arguments and from CUDA's own structs. */
#include "shim/api/transfer.h"
#include "shim/base/text.h"
#include "tests/unit/calls.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <inttypes.h>

enum {
    TO = 0xd000,
    FROM = 0x5000
};

static Phrase side_words(const Transfer *transfer, const Side *side) {
    static const char *const CLAIMS[] = {"any", "host", "device"};
    if (!side->present)
        return phrase("none");
    uint64_t reach = transfer_reach(transfer, side);
    return phrase("%s %" PRIx64 "+%s", side->is_symbol ? "symbol" : CLAIMS[side->claim],
                  side->address, reach == UINT64_MAX ? "overflow" : phrase("%" PRIu64, reach).text);
}

/* As "copy device d000+16 from host 5000+16", where each side has its address and its reach. */
static Phrase words_at(const Call *call, size_t index) {
    Transfer transfer;
    if (!transfer_read(call, index, &transfer))
        return phrase("nothing");
    CHECK(transfer.sides[0].is_destination && !transfer.sides[1].is_destination);
    return phrase("%s %s from %s", transfer.is_memset ? "set" : "copy",
                  side_words(&transfer, &transfer.sides[0]).text,
                  side_words(&transfer, &transfer.sides[1]).text);
}

#define READS(call, expected) CHECK_TEXT(words_at(call, 0).text, expected)

static void test_copies(void) {
    const uint64_t unused_bits = 0xdeadULL << 32;
    READS(CALL("cudaMemcpy", TO, FROM, 16, unused_bits | cudaMemcpyHostToDevice),
          "copy device d000+16 from host 5000+16");
    READS(CALL("cudaMemcpy_ptds", TO, FROM, 16, cudaMemcpyDeviceToHost),
          "copy host d000+16 from device 5000+16");
    READS(CALL("cudaMemcpy", TO, FROM, 16, cudaMemcpyDefault), "copy any d000+16 from any 5000+16");
    READS(CALL("cuMemcpyPeer", TO, 1, FROM, 2, 16), "copy device d000+16 from device 5000+16");
    READS(CALL("cuMemcpyHtoA_v2", TO, 4, FROM, 16), "copy none from host 5000+16");
    READS(CALL("cudaMemcpyToSymbol", TO, FROM, 16, 100, cudaMemcpyHostToDevice),
          "copy symbol d000+116 from host 5000+16");
    READS(CALL("cudaMemcpy2D", TO, 100, FROM, 10, 7, 3, [STACK] = cudaMemcpyHostToHost),
          "copy host d000+207 from host 5000+27");
    READS(CALL("cudaMalloc", TO, 16), "nothing");
    CHECK_TEXT(words_at(CALL("cuMemcpy", TO, FROM, 16), 1).text, "nothing");
}

static void test_memsets(void) {
    READS(CALL("cuMemsetD32_v2", TO, 9, 5), "set device d000+20 from none");
    READS(CALL("cuMemsetD2D16_v2", TO, 100, 9, 5, 3), "set device d000+210 from none");
    READS(CALL("cudaMemset3D", 9, [STACK] = TO, 100, 50, 10, 7, 3, 2),
          "set device d000+1207 from none");
    CUDA_MEMSET_NODE_PARAMS node = {
        .dst = TO, .pitch = 100, .elementSize = 4, .width = 5, .height = 3};
    READS(CALL("cuGraphAddMemsetNode", [4] = (uint64_t)&node), "set device d000+220 from none");
}

static void test_driver_structs(void) {
    CUDA_MEMCPY2D flat = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = (void *)FROM,
                          .srcDevice = 1,
                          .srcPitch = 10,
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = TO,
                          .dstPitch = 100,
                          .dstXInBytes = 1,
                          .dstY = 4,
                          .WidthInBytes = 7,
                          .Height = 3};
    READS(CALL("cuMemcpy2D_v2", (uint64_t)&flat), "copy any d000+608 from host 5000+27");
    CUDA_MEMCPY3D deep = {.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = TO,
                          .dstPitch = 100,
                          .dstHeight = 10,
                          .dstZ = 5,
                          .WidthInBytes = 7,
                          .Height = 3,
                          .Depth = 2};
    READS(CALL("cuMemcpy3D_v2", (uint64_t)&deep), "copy device d000+6207 from none");
    deep.dstZ = UINT64_MAX / 10 + 1;
    READS(CALL("cuMemcpy3D_v2", (uint64_t)&deep), "copy device d000+overflow from none");
}

static void test_runtime_structs(void) {
    struct cudaMemcpy3DParms copy = {.srcPtr = {(void *)FROM, 10, 7, 3},
                                     .dstPtr = {(void *)TO, 100, 50, 10},
                                     .dstPos = {1, 4, 5},
                                     .extent = {7, 3, 2},
                                     .kind = cudaMemcpyHostToDevice};
    struct cudaMemcpy3DPeerParms peer = {
        .srcPtr = copy.srcPtr, .dstPtr = copy.dstPtr, .extent = copy.extent};
    READS(CALL("cudaMemcpy3D", (uint64_t)&copy), "copy device d000+6608 from host 5000+57");
    READS(CALL("cudaMemcpy3DPeer", (uint64_t)&peer), "copy device d000+1207 from device 5000+57");
    copy.dstArray = (cudaArray_t)TO;
    READS(CALL("cudaMemcpy3D", (uint64_t)&copy), "nothing");
    READS(CALL("cudaMemcpy3D", 0), "nothing");
    Call *refused = CALL("cudaMemcpy3D", unreadable_address());
    refused->returned = true;
    READS(refused, "nothing");
}

static void test_batches(void) {
    const uint64_t to[] = {TO, TO + 1}, from[] = {FROM, FROM + 1}, sizes[] = {16, 32};
    const Call *call =
        CALL("cuMemcpyBatchAsync_v2_ptsz", (uint64_t)to, (uint64_t)from, (uint64_t)sizes, 2);
    CHECK_TEXT(words_at(call, 0).text, "copy any d000+16 from any 5000+16");
    CHECK_TEXT(words_at(call, 1).text, "copy any d001+32 from any 5001+32");
    CHECK_TEXT(words_at(call, 2).text, "nothing");
    READS(CALL("cuMemcpyBatchAsync", (uint64_t)to, (uint64_t)from, (uint64_t)sizes, 0), "nothing");
    READS(CALL("cuMemcpyBatchAsync", (uint64_t)to, (uint64_t)from, 0, 2), "nothing");
}

/* Each of these would wrap around to a small reach. */
static void test_overflow(void) {
    READS(CALL("cuMemsetD32_v2", TO, 0, 1ULL << 62), "set device d000+overflow from none");
    READS(CALL("cudaMemset2D", TO, 1ULL << 63, 0, 7, 3), "set device d000+overflow from none");
    READS(CALL("cudaMemset2D", TO, UINT64_MAX - 1, 0, 7, 2), "set device d000+overflow from none");
    READS(CALL("cudaMemcpyFromSymbol", TO, FROM, 16, UINT64_MAX - 7, cudaMemcpyDeviceToHost),
          "copy host d000+16 from symbol 5000+overflow");
}

int main(void) {
    test_copies();
    test_memsets();
    test_driver_structs();
    test_runtime_structs();
    test_batches();
    test_overflow();
    return 0;
}
