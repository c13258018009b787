/* The driver's line about a device assert is read whole, however it is cut into pieces. */
#include "shim/state/asserts.h"
#include "tests/unit/unit.h"

static const char OUTPUT[] =
    "a line about something else: block: [1\n"
    "/a:b/k.cu:57: void ns::pick<T>(int) [with T = int]: block: [1,0,0], thread: [37,0,0] "
    "Assertion `c == '`' && \": block: [\"` failed.\n"
    "other.cu:1: f: block: [2,0,0], thread: [0,0,0] Assertion `second` failed.\n";

static void check_in_pieces_of(size_t size) {
    asserts_forget();
    for (size_t done = 0, left = strlen(OUTPUT); done < left; done += size)
        asserts_overhear(OUTPUT + done, size < left - done ? size : left - done);
    const DeviceAssert *heard = assert_heard();
    CHECK(heard);
    CHECK(strcmp(heard->place, "/a:b/k.cu:57") == 0);
    CHECK(strcmp(heard->function, "void ns::pick<T>(int) [with T = int]") == 0);
    CHECK(strcmp(heard->thread, "block: [1,0,0], thread: [37,0,0]") == 0);
    CHECK(strcmp(heard->expression, "c == '`' && \": block: [\"") == 0);
}

static void check_endless_line(void) {
    asserts_forget();
    for (int i = 0; i < 3 * ASSERT_LINE_LIMIT; i++)
        asserts_overhear("x", 1);
    asserts_overhear("\n", 1);
    CHECK(!assert_heard());
}

int main(void) {
    check_endless_line();
    for (size_t size = 1; size < sizeof OUTPUT; size += 7)
        check_in_pieces_of(size);
    return 0;
}
