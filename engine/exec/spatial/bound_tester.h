// Tests PairTests::sifted as it was written, on those pairs of a batch that are still in doubt.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_BOUND_TESTER_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_BOUND_TESTER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/exec/spatial/picked_columns.h"
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

class BoundTester {
 public:
  // One side of the pairs: each of `numbers` is a place in `rows`.
  struct Side {
    std::uint32_t* numbers;
    std::span<const std::uint32_t> rows;
  };

  BoundTester(const Plan& plan, const Expr& bound, const SpatialInputs& inputs, const Scope& scope);

  // Later calls name later pairs.
  void Doubt(Run pairs) {
    if (!doubted_.empty() && doubted_.back().end == pairs.begin) {
      doubted_.back().end = pairs.end;
    } else {
      doubted_.push_back(pairs);
    }
  }
  void Forget() { doubted_.clear(); }
  // Takes those that fail out of the `count` pairs, and returns how many are left.
  std::size_t Settle(Side left, Side right, std::size_t count);

 private:
  void Test(Side left, Side right);

  const SpatialInputs& inputs_;
  std::vector<ColumnId> layout_;
  PickedColumns left_;
  PickedColumns right_;
  Evaluator evaluator_;
  Array<Run> doubted_;
  Array<std::uint32_t> left_rows_;
  Array<std::uint32_t> right_rows_;
  std::vector<Vector> both_;
  Array<Bool> passed_;  // by doubted pair
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_BOUND_TESTER_H_
