// The process's own resident memory, in bytes, at stages of some work. Mapped files do not count,
// and so neither does the simulator's device memory.
//   memory_use small|mixed COUNT   prints it before and after COUNT blocks are made
//   memory_use launches COUNT      prints it after a tenth of COUNT launches, and after all
#include <cstdio>
#include <cstdlib>
#include <cstring>

__global__ void touch(char *a, const char *b, long n) {
    if (n < 0) *a = *b;
}

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorName(status));
    exit(1);
}

static void print_resident() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    long pages, shared;
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || fscanf(file, "%*d %ld %ld", &pages, &shared) != 2) exit(1);
    fclose(file);
    printf("%ld\n", (pages - shared) * 4096);
}

static char *allocate(size_t size) {
    char *block;
    check(cudaMalloc(&block, size));
    return block;
}

// Up to 128 KiB, with each power of two as likely a bound as the next.
static size_t any_size() { return 1 + random() % (64L << random() % 12); }

// Launches come between the blocks, so that their redzones are painted.
static void make_blocks(long count, bool mixed) {
    for (long i = 0; i < count; i++) {
        bool large = mixed && i < count / 1000;
        char *block = allocate(large ? (2 + i % 4) << 20 : mixed ? any_size() : 256);
        if (i % 1000 == 0) touch<<<1, 32>>>(block, block, i);
    }
}

enum { BUFFERS = 1000, BURST = 20000, CHURN = 50 };
static char *buffers[BUFFERS];

static void churn() {
    for (int i = 0; i < CHURN; i++) {
        cudaStream_t stream;
        cudaEvent_t event;
        char *&buffer = buffers[random() % BUFFERS];
        check(cudaFree(buffer));
        buffer = allocate(any_size());
        check(cudaStreamCreate(&stream));
        check(cudaEventCreate(&event));
        touch<<<1, 32, 0, stream>>>(buffer, buffer, i);
        check(cudaEventRecord(event, stream));
        check(cudaEventDestroy(event));
        check(cudaStreamDestroy(stream));
    }
}

// No two launches have the same arguments.
static void launch(long first, long end) {
    for (long i = first; i < end; i++) {
        if (i % BURST == 0) churn();
        touch<<<1 + i % 4, 32>>>(buffers[random() % BUFFERS], buffers[random() % BUFFERS], i);
    }
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    long count = atol(argv[2]);
    if (strcmp(argv[1], "launches") == 0) {
        for (char *&buffer : buffers) buffer = allocate(any_size());
        launch(0, count / 10);
        print_resident();
        launch(count / 10, count);
    } else {
        make_blocks(2000, false);
        print_resident();
        make_blocks(count, strcmp(argv[1], "mixed") == 0);
    }
    print_resident();
}
