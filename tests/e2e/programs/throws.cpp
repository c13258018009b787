// Uses the unwinder in each way that a second one in the process would break.
#include <execinfo.h>
#include <pthread.h>

#include <cstdio>
#include <stdexcept>

struct Guard {
    ~Guard() {
        std::puts("unwound");
    }
};

static void *leave_thread(void *) {
    Guard guard;
    pthread_exit(nullptr);
}

int main() {
    try {
        Guard guard;
        throw std::runtime_error("thrown");
    } catch (const std::exception &error) {
        std::puts(error.what());
    }
    pthread_t thread;
    pthread_create(&thread, nullptr, leave_thread, nullptr);
    pthread_join(thread, nullptr);
    void *frames[16];
    std::printf("%d frames\n", backtrace(frames, 16));
    return 3;
}
