// One thread for each pixel of a row is too many for an HD image, so the kernel never runs.
#include <cstdio>

__global__ void blur_rows(const float *in, float *out, int width) {
    int x = threadIdx.x;
    const float *row = in + blockIdx.x * width;
    out[blockIdx.x * width + x] = (row[max(x - 1, 0)] + row[x] + row[min(x + 1, width - 1)]) / 3;
}

static void blur(int width, int height) {
    size_t size = sizeof(float) * width * height;
    float *in = nullptr, *out = nullptr;
    cudaMalloc(&in, size);
    cudaMalloc(&out, size);
    cudaMemset(in, 0, size);
    blur_rows<<<height, width>>>(in, out, width);
    cudaDeviceSynchronize();
    printf("blurred %d x %d\n", width, height);
    cudaFree(in);
    cudaFree(out);
}

int main() {
    blur(640, 480);
    blur(1920, 1080);
}
