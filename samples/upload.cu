// A template applies sizeof twice, so an upload overruns its buffer.
#include <cstdio>
#include <vector>

template <typename T> T *upload(const std::vector<T> &host, size_t count) {
    size_t size = count * sizeof(T);
    T *dev = nullptr;
    cudaMalloc(&dev, size);
    cudaMemcpy(dev, host.data(), size * sizeof(T), cudaMemcpyHostToDevice);
    return dev;
}

int main() {
    std::vector<double> positions(10000, 0.5);
    double *active = upload(positions, 1000);
    puts("uploaded 1000 particles");
    cudaFree(active);
}
