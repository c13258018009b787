// With no argument it only registers its kernel. With one, it also makes a context and launches.
__global__ void touch(char *byte) { *byte = 1; }

int main(int argc, char **) {
    if (argc < 2) return 0;
    char *byte;
    cudaMalloc(&byte, 1);
    touch<<<1, 1>>>(byte);
    return cudaFree(byte) != cudaSuccess;
}
