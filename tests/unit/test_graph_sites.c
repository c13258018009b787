/* Which line and which age a node gets when the same launch is captured again and again. */
#include "shim/state/graph_sites.h"
#include "tests/unit/unit.h"

static const Signature SIGNATURE = {.name = "k"};

static void capture_launch(StackId line, uint64_t newest_block) {
    sites_add_captured(
        &(Work){.signature = &SIGNATURE, .stack = line, .newest_block = newest_block});
}

static Work read_node(uint64_t handle, bool ends_capture) {
    Work work = {.signature = &SIGNATURE};
    NodeList list = {&(Node){.handle = handle, .work = &work}, 1};
    sites_assign(&list);
    if (ends_capture)
        sites_end_capture(&list, false);
    return work;
}

/* Another capture stays open throughout. */
int main(void) {
    for (StackId round = 1; round <= 3; round++) {
        capture_launch(round, round);
        Work work = read_node(0x100, true);
        CHECK(work.stack == round && work.newest_block == round);
    }
    capture_launch(4, 4);
    read_node(0x200, true);
    CHECK(read_node(0x100, false).stack == 3);

    /* A node that takes an earlier launch's line must not take its age. */
    capture_launch(5, 5);
    capture_launch(6, 6);
    CHECK(read_node(0x300, true).newest_block == 6);
    return 0;
}
