#include "preload/record/address_tree.h"

#include <stddef.h>

#include "report/support/hash.h"

static uint64_t priority(const struct address_node *node) {
  return hash_pair(hash_pair(node->address, 0), 0);
}

static struct address_node **branch_towards(struct address_node *node, uint64_t address) {
  return address < node->address ? &node->lower : &node->higher;
}

void address_tree_add(struct address_node **root, struct address_node *node) {
  uint64_t rank = priority(node);
  while (*root && priority(*root) > rank) root = branch_towards(*root, node->address);
  // The subtree that was here is split between the new node's two sides.
  struct address_node *rest = *root, **lower = &node->lower, **higher = &node->higher;
  while (rest) {
    struct address_node ***side = rest->address < node->address ? &lower : &higher;
    **side = rest;
    *side = branch_towards(rest, node->address);
    rest = **side;
  }
  *lower = *higher = NULL;
  *root = node;
}

void address_tree_remove(struct address_node **root, const struct address_node *node) {
  while (*root != node) root = branch_towards(*root, node->address);
  struct address_node *lower = node->lower, *higher = node->higher;
  while (lower && higher) {
    struct address_node **top = priority(lower) > priority(higher) ? &lower : &higher;
    *root = *top;
    root = branch_towards(*top, node->address);
    *top = *root;
  }
  *root = lower ?: higher;
}

struct address_node *address_tree_floor(struct address_node *root, uint64_t address) {
  struct address_node *found = NULL;
  for (; root; root = *branch_towards(root, address))
    if (root->address <= address) found = root;
  return found;
}
