// Prints the seconds that a faulty call in the unit LAST takes, which include those of its report.
#include <chrono>
#include <cstdio>

namespace LAST {
long work(void *device);
}

int main() {
    void *device;
    if (cudaMalloc(&device, 1000) != cudaSuccess) return 1;
    auto start = std::chrono::steady_clock::now();
    LAST::work(device);
    printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
