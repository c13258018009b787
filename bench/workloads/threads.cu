// Sixteen threads launch at once, each on its own stream.
// Prints the microseconds in which each of them makes one launch.
#include "timing.h"

#include <pthread.h>
#include <thread>

constexpr int THREADS = 16;

__global__ void touch(float *a, const float *b, int n) {
    if (threadIdx.x < n) a[threadIdx.x] += b[threadIdx.x];
}

static pthread_barrier_t gate;
static int launches;  // for each thread; 0 ends them

static void launch_in_batches() {
    float *a, *b;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&a, 32 * sizeof *a);
    cudaMalloc(&b, 32 * sizeof *b);
    auto batch = [&] { for (int i = 0; i < launches; i++) touch<<<1, 32, 0, stream>>>(a, b, 32); };
    pthread_barrier_wait(&gate);
    while (pthread_barrier_wait(&gate), launches) {
        nested(REALISTIC_DEPTH, batch);
        pthread_barrier_wait(&gate);
    }
    cudaFree(a);
    cudaFree(b);
    cudaStreamDestroy(stream);
}

int main(int argc, char **argv) {
    pthread_barrier_init(&gate, nullptr, THREADS + 1);
    std::vector<std::thread> threads;
    for (int i = 0; i < THREADS; i++) threads.emplace_back(launch_in_batches);
    pthread_barrier_wait(&gate);
    Works works;
    works.add_batch("launch_16_threads", 1000, [](int count) {
        launches = count;
        pthread_barrier_wait(&gate);
        pthread_barrier_wait(&gate);
    });
    works.run(argc, argv, 5);
    launches = 0;
    pthread_barrier_wait(&gate);
    for (std::thread &thread : threads) thread.join();
    return cudaDeviceSynchronize() != cudaSuccess;
}
