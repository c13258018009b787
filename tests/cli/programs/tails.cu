// With -O2, each marked function ends in a jump and leaves no frame.
#define KEEP __attribute__((noinline))

__global__ void plain(int *) {
}
template <class T> __global__ void generic(T *) {
}

static volatile int done;

KEEP void release(int *data) {
    cudaFree(data); // release
}

KEEP cudaError_t reserve(int **data) {
    return cudaMalloc(data, 4); // reserve
}

KEEP void launch(int *data) {
    plain<<<1, 1>>>(data); // launch
}

KEEP void instantiate(int *data) {
    generic<<<1, 1>>>(data); // instantiate
}

int main() {
    int *data = nullptr;
    release(data);
    reserve(&data);
    launch(data);
    instantiate(data);
    done = 1;
}
