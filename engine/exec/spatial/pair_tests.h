// The condition of a spatial join, split into what a sieve can decide and what it cannot.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_PAIR_TESTS_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_PAIR_TESTS_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "engine/exec/spatial/sieve.h"
#include "planner/column_set.h"
#include "planner/plan.h"

namespace entable::internal {

// A comparison of the two rows' own entities. Both live, so their slots decide it.
struct EntityTest {
  // The right slots that pass.
  TagRange SlotsFor(std::uint32_t left_slot) const {
    return {above ? left_slot + 1 : 0, (above ? ~left_slot : 0) + (below ? left_slot : 0)};
  }

  std::size_t left = 0;  // positions among the sides' columns
  std::size_t right = 0;
  bool below = false;  // whether a right entity below the left one passes
  bool above = false;
};

struct PairTests {
  PairTests(const Plan& plan, const Join& node, bool has_sieve);

  bool sifts_bound = false;
  std::optional<EntityTest> entities;
  // Those two as they were written, for the pairs that the sieve did not decide. May be null.
  ExprPtr sifted;
  ExprPtr rest;    // may be null
  ColumnSet read;  // by `rest`, or above the join
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_PAIR_TESTS_H_
