// Many links put into a relation at once, and the same pairs put into a plain component.
#include <memory>
#include <string>

#include "bench/entable_world.h"

namespace entable::bench {
namespace {

constexpr std::int64_t kLinksOfEach = 10;

// Each of a tenth as many entities gets ten targets, scattered over the world.
WorldPtr Linkable(std::int64_t links, const std::string& definition) {
  const std::int64_t entities = links / kLinksOfEach;
  WorldPtr world = EmptyWorld();
  Insert(*world, "Serial", "id, target", entities);
  world->query(definition).value();
  return world;
}

Trial InsertPairs(std::int64_t links, const std::string& definition) {
  const auto world = std::make_shared<WorldPtr>();
  return {.run =
              [=] {
                (*world)
                    ->query(R"(INSERT INTO Knows (source, target)
                        SELECT a.entity, b.entity FROM Serial a CROSS JOIN range(:each)
                        JOIN Serial b ON b.id = (a.target + i * 7) % :entities)",
                            kLinksOfEach, links / kLinksOfEach)
                    .value();
              },
          .answer = [=] { return AnswerOf(*world, "SELECT sum(target->Serial.id) FROM Knows")(); },
          .prepare =
              [=] {
                world->reset();
                *world = Linkable(links, definition);
              }};
}

Trial InsertLinks(std::int64_t links) { return InsertPairs(links, "CREATE RELATION Knows"); }

Trial InsertComponents(std::int64_t links) {
  return InsertPairs(links, "CREATE COMPONENT Knows (source ENTITY, target ENTITY)");
}

const Registration kLinks({
    {"insert_links", InsertLinks},
    {"insert_links_memory", MeasuredBy<Measure::kMemory, InsertLinks>},
    {"insert_links_peak", AtPeakMemory<InsertLinks>},
    {"insert_pairs", InsertComponents},
    {"insert_pairs_memory", MeasuredBy<Measure::kMemory, InsertComponents>},
    {"insert_pairs_peak", AtPeakMemory<InsertComponents>},
});

}  // namespace
}  // namespace entable::bench
