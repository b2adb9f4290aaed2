// The forest of tree.h, placed by TOP DOWN.
#include <vector>

#include "bench/entable_world.h"
#include "bench/tree.h"

namespace entable::bench {
namespace {

Trial TransformTree(std::int64_t entities) {
  const WorldPtr world = EmptyWorld();
  world
      ->run_script(R"(
      CREATE COMPONENT Local (lx FLOAT, ly FLOAT, lz FLOAT);
      CREATE COMPONENT Parent (parent ENTITY))")
      .value();
  Statement root =
      world->prepare(R"(INSERT INTO Position VALUES (?, ?, ?) RETURNING entity)").value();
  Statement child = world
                        ->prepare(R"(INSERT INTO {Position, Local, Parent}
      VALUES (0, 0, 0, ?, ?, ?, ?) RETURNING entity)")
                        .value();
  std::vector<Entity> ids;
  for (const TreeNode& node : Forest(entities)) {
    const auto [x, y, z] = PositionOf(std::ssize(ids));
    const QueryResult made =
        (node.parent < 0 ? root.run(x, y, z) : child.run(x, y, z, ids[node.parent])).value();
    for (const auto [id] : made.rows<Entity>()) ids.push_back(id);
  }
  return {.run = Prepared(world, R"(UPDATE {Position, Local, Parent}
              SET x = parent->Position.x + lx, y = parent->Position.y + ly, z = parent->Position.z + lz
              TOP DOWN BY parent)"),
          .answer = AnswerOf(world, kSumOfPositions)};
}

const Registration kTree({{"transform_tree", TransformTree}});

}  // namespace
}  // namespace entable::bench
