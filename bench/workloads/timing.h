// Times a workload's works. By itself it prints "NAME microseconds-per-call" for each, the best of
// some rounds. With --turns it answers bench/turns.py.
#pragma once
#include <chrono>
#include <cstdio>
#include <cstring>
#include <functional>
#include <vector>

template <class F> __attribute__((noinline)) void nested(int depth, F &body) {
    if (depth == 0) body();
    else nested(depth - 1, body);
    asm volatile("");
}

constexpr int REALISTIC_DEPTH = 16;

class Works {
    struct Work {
        const char *name;
        int calls;
        std::function<void(int)> batch;
        int turn_calls;
    };
    std::vector<Work> works;

    static double microseconds(const Work &work, int calls) {
        auto start = std::chrono::steady_clock::now();
        auto round = [&] { work.batch(calls); };
        nested(REALISTIC_DEPTH, round);
        cudaDeviceSynchronize();
        return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }

    // A first batch, which is not counted, brings the GPU and the caches back from the others' turns.
    // Under racecheck one call can take many seconds, and that one has to do.
    static double take_turn(Work &work) {
        constexpr double BATCH_US = 10e3, SLOW_US = 1e7;
        double took = microseconds(work, work.turn_calls);
        if (took > SLOW_US && work.turn_calls == 1) return took;
        while ((took = microseconds(work, work.turn_calls)) < BATCH_US) work.turn_calls += work.turn_calls / 2 + 1;
        return took / work.turn_calls;
    }

    void take_turns() {
        for (const Work &work : works) printf("%s ", work.name);
        puts("");
        for (char name[64]; !fflush(stdout) && scanf("%63s", name) == 1;)
            for (Work &work : works)
                if (!strcmp(work.name, name)) printf("%.5f\n", take_turn(work));
    }

  public:
    // `batch` makes as many calls as it is told.
    void add_batch(const char *name, int calls, std::function<void(int)> batch) {
        works.push_back({name, calls, batch, 1});
    }

    template <class F> void add(const char *name, int calls, F call) {
        add_batch(name, calls, [call](int count) { for (int i = 0; i < count; i++) call(); });
    }

    void run(int argc, char **argv, int rounds) {
        if (argc > 1 && !strcmp(argv[1], "--turns")) return take_turns();
        for (const Work &work : works) {
            double best = 1e30;
            for (int i = 0; i < rounds; i++) {
                double took = microseconds(work, work.calls);
                if (took < best) best = took;
            }
            printf("%s %.3f\n", work.name, best / work.calls);
        }
    }
};
