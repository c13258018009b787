// An object that owns device memory is passed by value, so the memory is freed twice.
#include <cstdio>

struct Batch {
    float *samples = nullptr;
    size_t size;

    explicit Batch(size_t count) : size(count * sizeof(float)) {
        cudaMalloc(&samples, size);
    }

    ~Batch() {
        cudaFree(samples);
    }
};

static void clear(Batch batch) {
    cudaMemset(batch.samples, 0, batch.size);
}

int main() {
    Batch batch(4096);
    clear(batch);
    puts("cleared the batch");
}
