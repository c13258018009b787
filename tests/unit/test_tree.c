/* The tree stays ordered and balanced, whatever the order of insertions and removals. */
#include "shim/state/tree.h"
#include "tests/unit/unit.h"

#include <stdbool.h>

enum {
    KEYS = 300
};

static TreeNode nodes[KEYS];
static bool present[KEYS];
static TreeNode *root;

/* Returns the true height. The keys must lie in [low, high). */
static int check_subtree(const TreeNode *node, uint64_t low, uint64_t high) {
    if (!node)
        return 0;
    CHECK(low <= node->key && node->key < high && present[node->key]);
    int left = check_subtree(node->children[0], low, node->key);
    int right = check_subtree(node->children[1], node->key + 1, high);
    CHECK(abs(left - right) <= 1);
    return 1 + (left > right ? left : right);
}

static void check_neighbours(void) {
    const TreeNode *before = NULL;
    const TreeNode *after = NULL;
    for (uint64_t up = 0, down = KEYS - 1; up < KEYS; up++, down--) {
        before = present[up] ? &nodes[up] : before;
        after = present[down] ? &nodes[down] : after;
        CHECK(tree_at_or_before(root, up) == before && tree_at_or_after(root, down) == after);
    }
}

static void toggle(uint64_t key) {
    nodes[key].key = key;
    root = tree_remove(root, key);
    if (!present[key])
        root = tree_insert(root, &nodes[key]);
    present[key] = !present[key];
    check_subtree(root, 0, KEYS);
    check_neighbours();
}

int main(void) {
    for (uint64_t step = 0; step < 2 * KEYS; step++)
        toggle(step % KEYS);
    for (uint64_t step = 2 * KEYS; step > 0; step--)
        toggle(step % KEYS);
    CHECK(!root);
    for (int step = 0; step < 5000; step++)
        toggle(random_below(KEYS));
    return 0;
}
