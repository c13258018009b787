/* Arguments as a report shows them, also when their pointers are wild. */
#include "shim/api/arguments.h"
#include "tests/unit/calls.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>

static Text text;

static const char *formatted(const Call *call) {
    text_release(&text);
    for (const ApiMember *parameter = call->function->parameters; parameter->name; parameter++) {
        text_add(&text, text.length ? " " : "");
        argument_format(&text, call, parameter);
    }
    return text_string(&text);
}

static void note(const char *name, ApiKind kind, uint64_t value, void *into) {
    text_format(into, "%s %s=%" PRIx64 ";", kind == API_ADDRESS ? "address" : "handle", name,
                value);
}

static const char *visited(const Call *call) {
    text_release(&text);
    arguments_visit(call, note, &text);
    return text_string(&text);
}

#define SHOWS(call, expected) CHECK_TEXT(formatted(call), expected)

static void test_values(void) {
    const uint64_t unused_bits = 0xdeadULL << 32;
    const uint64_t one_and_a_half = 0x3fc00000;
    SHOWS(CALL("cudaMemcpyAsync", 0xd000, 0, UINT64_MAX, unused_bits | 1, 2),
          "0xd000 NULL 18446744073709551615 HostToDevice cudaStreamPerThread");
    SHOWS(CALL("cudaMemcpyAsync", 0, 0, 0, 77, 3), "NULL NULL 0 77 0x3");
    SHOWS(CALL("cudaSetDevice", unused_bits | UINT32_MAX), "-1");
    SHOWS(CALL("cuTexRefSetMipmapLevelBias", [6] = one_and_a_half), "NULL 1.5");
    SHOWS(CALL("cudaLaunchKernel", 0xf0, 2ULL << 32 | 1, unused_bits | 3, 4, 6, 0, [STACK] = 48, 1),
          "0xf0 (1,2,3) (4,0,6) NULL 48 cudaStreamLegacy");
    CHECK_TEXT(visited(CALL("cudaStreamWaitEvent", 0xa, 0xb, 1)),
               "handle stream=a;handle event=b;");
}

static void test_structs(void) {
    struct cudaMemcpy3DParms copy = {.dstPtr = {(void *)0xd000, 512}, .extent = {7, 3}};
    const Call *call = CALL("cudaMemcpy3D", at_edge_of_memory(&copy, sizeof copy));
    SHOWS(call, "{dstPtr={ptr=0xd000, pitch=512}, extent={width=7, height=3}, kind=HostToHost}");
    CHECK_TEXT(visited(call), "address srcPtr=0;address dstPtr=d000;");
}

static void test_strings(void) {
    SHOWS(CALL("cuModuleGetFunction", 0, 0, at_edge_of_memory("%n", 3)), "NULL NULL \"%n\"");
    char endless[1000];
    memset(endless, 'k', sizeof endless);
    SHOWS(CALL("cuModuleGetFunction", 0, 0, (uint64_t)endless),
          phrase("NULL NULL \"%.199s...\"", endless).text);
}

static void test_wild_pointers(void) {
    const uint64_t wild[] = {1, 1ULL << 63, UINT64_MAX, unreadable_address(),
                             at_edge_of_memory("cut short", 9)};
    for (size_t i = 0; i < COUNT(wild); i++) {
        SHOWS(CALL("cudaMemcpy3D", wild[i]), phrase("0x%" PRIx64, wild[i]).text);
        SHOWS(CALL("cuModuleGetFunction", 0, 0, wild[i]),
              phrase("NULL NULL 0x%" PRIx64, wild[i]).text);
        CHECK_TEXT(visited(CALL("cudaMemcpy3D", wild[i])), "");
    }
}

static void test_statuses(void) {
    const ApiFunction *runtime = api_function("cudaMalloc", API_NEWEST);
    CHECK_TEXT(status_name(runtime, 2).text, "cudaErrorMemoryAllocation");
    CHECK_TEXT(status_name(api_function("cuInit", API_NEWEST), 2).text, "CUDA_ERROR_OUT_OF_MEMORY");
    CHECK_TEXT(status_name(runtime, 123456).text, "error 123456");
}

int main(void) {
    test_values();
    test_structs();
    test_strings();
    test_wild_pointers();
    test_statuses();
    return 0;
}
