// The statements of everyday.h in Entable.
#include <algorithm>
#include <string>
#include <vector>

#include "bench/entable_world.h"
#include "bench/everyday.h"

namespace entable::bench {
namespace {

Trial Everyday(const EverydayStatement& statement, std::int64_t entities) {
  const WorldPtr world = EmptyWorld();
  for (const std::string& sql :
       statement.Setup(entities, "range(" + std::to_string(entities) + ")")) {
    world->query(sql).value();
  }
  if (std::ranges::count(statement.fields, "heat") != 0) {
    world
        ->run_script(R"(
        CREATE COMPONENT Burning (heat FLOAT) STORAGE SPARSE;
        UPDATE Unit ADD Burning(heat = heat) WHERE heat IS NOT NULL;
        ALTER COMPONENT Unit DROP COLUMN heat)")
        .value();
  }
  if (statement.check.empty()) return Query(world, statement.sql);
  return {.run = Prepared(world, statement.sql), .answer = AnswerOf(world, statement.check)};
}

const Registration kEveryday(EverydayWorkloads(Everyday));

}  // namespace
}  // namespace entable::bench
