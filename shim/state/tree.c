#include "shim/state/tree.h"

#include <stddef.h>

static int height_of(const TreeNode *node) {
    return node ? node->height : 0;
}

static TreeNode *measure(TreeNode *node) {
    int left = height_of(node->children[0]);
    int right = height_of(node->children[1]);
    node->height = 1 + (left > right ? left : right);
    return node;
}

/* Raises the child on `side` into the node's place. */
static TreeNode *rotate(TreeNode *node, int side) {
    TreeNode *child = node->children[side];
    node->children[side] = child->children[!side];
    child->children[!side] = measure(node);
    return measure(child);
}

static TreeNode *rebalance(TreeNode *node) {
    int side = height_of(node->children[1]) > height_of(node->children[0]);
    TreeNode *taller = node->children[side];
    if (!taller || taller->height - height_of(node->children[!side]) < 2)
        return measure(node);
    TreeNode *inner = taller->children[!side];
    if (inner && inner->height > height_of(taller->children[side]))
        node->children[side] = rotate(taller, !side);
    return rotate(node, side);
}

TreeNode *tree_insert(TreeNode *root, TreeNode *node) {
    if (!root) {
        node->children[0] = node->children[1] = NULL;
        return measure(node);
    }
    int side = node->key > root->key;
    root->children[side] = tree_insert(root->children[side], node);
    return rebalance(root);
}

TreeNode *tree_remove(TreeNode *root, uint64_t key) {
    if (!root)
        return NULL;
    if (key != root->key) {
        int side = key > root->key;
        root->children[side] = tree_remove(root->children[side], key);
        return rebalance(root);
    }
    TreeNode *next = tree_at_or_after(root->children[1], key);
    if (!next)
        return root->children[0];
    next->children[1] = tree_remove(root->children[1], next->key);
    next->children[0] = root->children[0];
    return rebalance(next);
}

TreeNode *tree_at_or_before(TreeNode *root, uint64_t key) {
    TreeNode *best = NULL;
    for (; root; root = root->children[root->key <= key])
        if (root->key <= key)
            best = root;
    return best;
}

TreeNode *tree_at_or_after(TreeNode *root, uint64_t key) {
    TreeNode *best = NULL;
    for (; root; root = root->children[root->key < key])
        if (root->key >= key)
            best = root;
    return best;
}
