// The agent models, from their scripts.
#include "bench/entable_world.h"
#include "bench/model_scripts.h"
#include "bench/model_trials.h"

namespace entable::bench {
namespace {

// Each turn has three statements.
Trial TakeTurns(std::int64_t entities) {
  const WorldPtr world = EmptyWorld();
  world
      ->query(R"(CREATE COMPONENT Purse (coins INT, gifts INT);
                  INSERT INTO Purse SELECT i % 7, 0 FROM range(?))",
              entities)
      .value();
  return {.run = Prepared(world, R"(FOR EACH Purse p BEGIN ATOMIC
                                      LET share = p.coins / 2;
                                      IF share >= 0 THEN UPDATE p SET gifts = share; END IF;
                                    END)"),
          .answer = AnswerOf(world, "SELECT sum(gifts) FROM Purse"),
          .operations = 3 * entities};
}

const Registration kTurnRow({{"turn", TakeTurns}});
const Registration kModelRows(ModelWorkloads(RunScript));

}  // namespace
}  // namespace entable::bench
