#include "marks.h"

/* Never called. When the linker drops it, its debug information lies over real code. */
void dropped() {
    __asm__ volatile(".fill 65536, 1, 0x90");
    shapes::leaf(0, nullptr, nullptr);
}

namespace {

struct Hidden {
    static INLINED void run(const char *outer) {
        mark(FRAME("(anonymous namespace)::Hidden::run"), outer);
        NO_TAIL_CALL();
    }
};

} // namespace

/* The optimizer moves the rare branch away, which gives the call a list of ranges. */
static INLINED void branching(const char *outer) {
    mark(FRAME("branching"), outer);
    if (always)
        mark_rarely(FRAME("branching"), outer);
    always = 2;
    mark(FRAME("branching"), outer);
    NO_TAIL_CALL();
}

static APART void file_private(int) {
    Hidden::run(FRAME("file_private(int)"));
}

extern "C" APART void plain_c() {
    branching(FRAME("plain_c"));
}

APART void second_unit() {
    file_private(always);
    plain_c();
    shapes::in_both_units();
    auto lambda = []() APART { shapes::leaf('c', FRAME("operator()"), nullptr); };
    lambda();
}
