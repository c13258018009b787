/* What is remembered of streams and events, and for how long. */
#include "shim/state/handles.h"
#include "tests/unit/unit.h"

enum {
    UNKNOWN = -1,
    CONTEXT = 7,
    OTHER_CONTEXT = 8
};

static void add_stream(uint64_t value, uint64_t context) {
    handles_add(value, &(Handle){.kind = API_STREAM, .context = context});
}

static int fate_of(uint64_t value) {
    Handle handle;
    return handle_find(value, API_STREAM, &handle) ? handle.fate : UNKNOWN;
}

static void destroy_others(int count) {
    static uint64_t value = 1000;
    while (count--) {
        add_stream(++value, CONTEXT);
        CHECK(handle_end(value, 1));
    }
}

static void test_life(void) {
    Handle handle;
    add_stream(1, CONTEXT);
    CHECK(fate_of(1) == FATE_LIVE && !handle_find(1, API_EVENT, &handle));
    CHECK(!handle_end(2, 5) && !handles_any_ended());
    CHECK(handle_end(1, 5) && !handle_end(1, 6) && handles_any_ended());
    CHECK(handle_find(1, API_STREAM, &handle) && handle.fate == FATE_FREED && handle.ended == 5);
}

static void test_history_is_bounded(void) {
    add_stream(1, CONTEXT);
    CHECK(handle_end(1, 1));
    destroy_others(HANDLE_HISTORY - 1);
    CHECK(fate_of(1) == FATE_FREED);
    destroy_others(1);
    CHECK(fate_of(1) == UNKNOWN);
}

static void test_an_old_ending_spares_a_new_life(void) {
    const uint64_t reused = 1, revived = 2, ended_again = 3;
    for (uint64_t value = reused; value <= ended_again; value++) {
        add_stream(value, CONTEXT);
        CHECK(handle_end(value, 1));
    }
    add_stream(reused, CONTEXT);
    handle_revive(revived);
    add_stream(ended_again, CONTEXT);
    CHECK(handle_end(ended_again, 1));
    destroy_others(HANDLE_HISTORY - 1);
    CHECK(fate_of(reused) == FATE_LIVE && fate_of(revived) == FATE_LIVE);
    CHECK(fate_of(ended_again) == FATE_FREED);
}

static bool is_odd(uint64_t stream) {
    return stream % 2;
}

static void test_contexts(void) {
    add_stream(10, CONTEXT);
    add_stream(11, OTHER_CONTEXT);
    add_stream(12, OTHER_CONTEXT);
    handles_add(14, &(Handle){.kind = API_EVENT, .context = OTHER_CONTEXT});
    CHECK(!streams_all(OTHER_CONTEXT, is_odd));
    CHECK(handle_end(12, 1) && streams_all(OTHER_CONTEXT, is_odd));
    handles_reset(&(Teardown){.context = OTHER_CONTEXT});
    CHECK(fate_of(10) == FATE_LIVE && fate_of(11) == FATE_RESET && fate_of(12) == FATE_FREED);
}

int main(void) {
    test_life();
    test_history_is_bounded();
    test_an_old_ending_spares_a_new_life();
    test_contexts();
    return 0;
}
