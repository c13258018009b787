// Each line marked "call" must become frame #0; a launch names its kernel's symbol.
#include <memory>
#include <thread>

#define KEEP __attribute__((noinline))

__global__ void plain(int *) {
}
extern "C" __global__ void unmangled(int *) {
}

namespace kernels {
template <class T> __global__ void generic(T *) {
}
__global__ void namesake(int *) {
}
} // namespace kernels

static volatile int done;

KEEP void namesake(int *data) {
    kernels::namesake<<<1, 1>>>(data); // call namesake _ZN7kernels8namesakeEPi
    done = 1;
}

KEEP void cudaScratch(int **data) {
    cudaMalloc(data, 4); // call cudaScratch
    done = 1;
}

KEEP void worker() {
    cudaFree(nullptr); // call worker
    done = 1;
}

int main() {
    int *data = nullptr;
    namesake(data);
    cudaScratch(&data);
    std::thread(worker).join();
    plain<<<1, 1>>>(data);            // call main _Z5plainPi
    unmangled<<<1, 1>>>(data);        // call main unmangled
    kernels::generic<<<1, 1>>>(data); // call main _ZN7kernels7genericIiEEvPT_
    void *arguments[] = {&data};
    cudaLaunchKernel(plain, 1, 1, arguments); // call main _Z5plainPi
    std::unique_ptr<volatile int, cudaError_t (*)(volatile int *)> owner(
        &done, (cudaError_t(*)(volatile int *))cudaFree);
    owner.reset(); // call main
    done = 1;
}
