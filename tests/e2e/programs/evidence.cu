// Faults whose reports must say what the kernel was given. Each kernel stores through a null base.
#include "case.h"
#include "played.cuh"

#include <cstdlib>

struct Scene {
    int count;
    float *values;
};

__device__ Scene current;
static char *device;

__global__ void sim_store_with(char *p, long offset, Scene, const void *) {
    p[offset] = 1;
}

struct Crowd {
    void *pointers[20];
};

__global__ void sim_store_among(char *p, long offset, Crowd) {
    p[offset] = 1;
}

static void fault_with(Scene by_value, const void *pointer) {
    sim_store_with<<<1, 1>>>(nullptr, 0, by_value, pointer);
    TRY(cudaDeviceSynchronize());
}

static Scene on_heap() {
    return Scene{1, (float *)malloc(SIZE)};
}

CASE(buffer_and_null) {
    OK(cudaMalloc(&device, SIZE)); // @note
    fault_with(Scene{}, device + 24);
    // @says argument 1 (char*) is a null pointer
    // @says argument 4 (void const*) points 24 bytes into a 4,096-byte device buffer
}

CASE(host_pointer_in_struct) {
    float local[4];
    fault_with(Scene{1, local}, nullptr);
    // @says the word at byte 8 of argument 3 (Scene) points to host stack memory
}

CASE(buffer_among_host_words) {
    Crowd crowd;
    for (void *&pointer : crowd.pointers)
        pointer = host;
    OK(cudaMalloc(&crowd.pointers[19], SIZE)); // @note
    sim_store_among<<<1, 1>>>(nullptr, 0, crowd);
    TRY(cudaDeviceSynchronize());
    // @says the word at byte 152 of argument 3 (Crowd) points to the start of a 4,096-byte
    // @says are in 16 more words
}

CASE(shallow_copy) {
    Scene scene = on_heap();
    OK(cudaMalloc(&device, SIZE));
    OK(cudaMemcpy(device + 32, &scene, sizeof scene, H2D)); // @note
    fault_with(Scene{}, device);
    // @says that buffer was given a pointer to host heap memory
    // @says at byte 40
}

CASE(pointer_behind_an_array) {
    struct {
        char samples[SIZE - 16];
        Scene scene;
    } large = {{0}, on_heap()};
    OK(cudaMalloc(&device, sizeof large));
    OK(cudaMemcpy(device, &large, sizeof large, H2D)); // @note
    fault_with(Scene{}, device);
    // @says at byte 4,088
}

CASE(table_of_rows) {
    char *rows[100];
    for (char *&row : rows)
        row = host;
    OK(cudaMalloc(&device, sizeof rows));
    OK(cudaMemcpyAsync(device, rows, sizeof rows, cudaMemcpyDefault)); // @note
    fault_with(Scene{}, device);
    // @says host global memory
    // @says and more after it
}

CASE(copy_to_symbol) {
    Scene scene = on_heap();
    OK(cudaMemcpyToSymbol(current, &scene, sizeof scene)); // @note
    fault_with(Scene{}, nullptr);
    // @says "current" was given a pointer to host heap memory
}

CASE(deep_copy) {
    Scene scene = on_heap();
    OK(cudaMalloc(&device, sizeof scene));
    OK(cudaMemcpy(device, &scene, sizeof scene, H2D));
    OK(cudaMalloc(&scene.values, SIZE));
    OK(cudaMemcpy(&((Scene *)device)->values, &scene.values, sizeof scene.values, H2D));
    fault_with(Scene{}, device);
    // @says to the start of a 16-byte device buffer
    // @never was given a pointer
}
