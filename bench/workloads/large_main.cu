// Calls through some of the copies of large_unit.cpp, into the last, which makes a faulty call.
// Prints the seconds that this takes, which include those of the report.
#include <chrono>
#include <cstdio>

using Step = long (*)(void *device);

enum { UNIT_LIMIT = 10000, UNITS_ON_STACK = 12 };
static Step steps[UNIT_LIMIT];
static int count, depth;

bool enlist(Step step) { return steps[count++] = step; }

Step next_step() { return depth < UNITS_ON_STACK ? steps[(count - 1) * ++depth / UNITS_ON_STACK] : nullptr; }

int main() {
    void *device;
    if (cudaMalloc(&device, 1000) != cudaSuccess) return 1;
    auto start = std::chrono::steady_clock::now();
    next_step()(device);
    printf("%f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
