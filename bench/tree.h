// A forest of transforms. Each root has 5 children, each of those 5, and each of those 2. Nodes are
// numbered depth first, as a scene is loaded, and each has the place of its PositionOf.
#ifndef ENTABLE_BENCH_TREE_H_
#define ENTABLE_BENCH_TREE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace entable::bench {

struct TreeNode {
  std::int64_t parent;  // -1 for a root
  int depth;
};

inline void AddSubtree(std::vector<TreeNode>& nodes, TreeNode top) {
  constexpr std::array kChildren = {5, 5, 2, 0};
  const std::int64_t number = std::ssize(nodes);
  nodes.push_back(top);
  for (int i = 0; i < kChildren[top.depth]; ++i) AddSubtree(nodes, {number, top.depth + 1});
}

inline std::vector<TreeNode> Forest(std::int64_t entities) {
  std::vector<TreeNode> nodes;
  while (std::ssize(nodes) < entities) AddSubtree(nodes, {-1, 0});
  nodes.resize(static_cast<std::size_t>(entities));
  return nodes;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_TREE_H_
