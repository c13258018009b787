/* An AVL tree of nodes with distinct keys, which the owner embeds, allocates and locks. */
#ifndef CUDACHECK_SHIM_STATE_TREE_H
#define CUDACHECK_SHIM_STATE_TREE_H

#include <stdint.h>

typedef struct TreeNode {
    uint64_t key;
    struct TreeNode *children[2];
    int height;
} TreeNode;

/* Both return the new root. */
TreeNode *tree_insert(TreeNode *root, TreeNode *node);
TreeNode *tree_remove(TreeNode *root, uint64_t key);

/* The nearest node, or NULL. */
TreeNode *tree_at_or_before(TreeNode *root, uint64_t key);
TreeNode *tree_at_or_after(TreeNode *root, uint64_t key);

#endif
