// The forest of tree.h in EnTT: a group that owns the transforms, sorted by depth once.
#include <entt/entity/registry.hpp>
#include <memory>
#include <tuple>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"
#include "bench/tree.h"

namespace entable::bench {
namespace {

struct Local {
  Position offset;
};
struct Parent {
  entt::entity id;
  int depth;
};

Trial TransformTree(std::int64_t entities) {
  const auto registry = std::make_shared<entt::registry>();
  auto children = registry->group<Position, Local, Parent>();
  std::vector<entt::entity> ids;
  for (const TreeNode& node : Forest(entities)) {
    const Position place = PositionOf(std::ssize(ids));
    const entt::entity id = ids.emplace_back(registry->create());
    registry->emplace<Position>(id, node.parent < 0 ? place : Position{});
    if (node.parent < 0) continue;
    registry->emplace<Local>(id, place);
    registry->emplace<Parent>(id, ids[node.parent], node.depth);
  }
  children.sort<Parent>([](const Parent& a, const Parent& b) {
    return std::tie(a.depth, a.id) < std::tie(b.depth, b.id);
  });
  return {.run =
              [registry, children] {
                const auto& positions = registry->storage<Position>();
                children.each([&](Position& own, const Local& local, const Parent& parent) {
                  const Position& above = positions.get(parent.id);
                  own = {above.x + local.offset.x, above.y + local.offset.y,
                         above.z + local.offset.z};
                });
              },
          .answer =
              [registry] {
                double sum = 0;
                for (const Position& at : registry->storage<Position>())
                  sum += static_cast<double>(at.x) + at.y + at.z;
                return sum;
              }};
}

const Registration kTree({{"transform_tree:group", TransformTree}});

}  // namespace
}  // namespace entable::bench
