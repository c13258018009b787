// Host code reads a kernel's result without copying it back, and crashes.
#include <cmath>
#include <cstdio>

__global__ void add_squares(const float *values, float *sum) {
    atomicAdd(sum, values[threadIdx.x] * values[threadIdx.x]);
}

static float norm(const float *values, int count) {
    float *sum = nullptr;
    cudaMalloc(&sum, sizeof(float));
    cudaMemset(sum, 0, sizeof(float));
    add_squares<<<1, count>>>(values, sum);
    cudaDeviceSynchronize();
    float result = std::sqrt(*sum);
    cudaFree(sum);
    return result;
}

int main() {
    const float gradient[] = {3, 4, 12};
    float *values = nullptr;
    cudaMalloc(&values, sizeof gradient);
    cudaMemcpy(values, gradient, sizeof gradient, cudaMemcpyHostToDevice);
    printf("norm %g\n", norm(values, 3));
    cudaFree(values);
}
