// A pointer is kept across a resize, and CUDA alone would let it read another buffer.
#include <cstdio>

struct DeviceArray {
    float *data = nullptr;

    void resize(size_t count) {
        float *larger = nullptr;
        cudaMalloc(&larger, count * sizeof(float));
        cudaFree(data);
        data = larger;
    }

    ~DeviceArray() {
        cudaFree(data);
    }
};

int main() {
    DeviceArray scores, labels;
    scores.resize(256);
    const float *best = scores.data;
    scores.resize(1024);
    labels.resize(256);

    float value = 0;
    cudaMemcpy(&value, best, sizeof value, cudaMemcpyDeviceToHost);
    printf("best score %g\n", value);
}
