// The right rows of a spatial join, arranged for searching.
//
// Most go in a grid whose cells suit the usual reach. The few that reach much further go in a tree,
// and so do all of them once many left rows have a reach that the cells do not suit. The columns
// are copied in the grid's order, so that the partners of a left row lie together.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_RIGHT_INDEX_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_RIGHT_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/exec/spatial/grid.h"
#include "engine/exec/spatial/pair_tests.h"
#include "engine/exec/spatial/picked_columns.h"
#include "engine/exec/spatial/point_tree.h"
#include "engine/exec/spatial/rough_points.h"

namespace entable::internal {

// A "position" is a place in order().
class RightIndex {
 public:
  struct Tree {
    PointTree tree;
    RoughPoints rough;
    Array<std::uint32_t> positions;  // of the rough points
    float longest_reach = 0;
  };

  RightIndex(const Plan& plan, const PairTests& tests, const SpatialInputs& inputs,
             const Execution& execution);

  // Both sides must have been located.
  void Build();
  // For other left rows than those that it was built for.
  void Reuse();
  // Puts left rows in the order of their cells, if that pays.
  void SortLeft(Array<std::uint32_t>& rows);

  // Every right row: the usual ones by cell, then the far-reaching, everywhere() and the rest.
  std::span<const std::uint32_t> order() const { return order_; }
  const std::vector<Vector>& columns() const { return columns_.views(); }
  Sieve sieve() const { return sieve_; }

  const Grid& grid() const { return grid_; }
  const RoughPoints& in_grid() const { return in_grid_; }
  float usual_reach() const { return usual_tree_.longest_reach; }
  // The tree to search instead of the grid, or nullptr.
  const Tree* TreeFor(const Point& left) const {
    return !usual_tree_.tree.empty() && IsMisfit(left.reach) ? &usual_tree_ : nullptr;
  }
  const Tree& far_reaching() const { return far_reaching_; }
  Run everywhere() const { return everywhere_; }
  bool IsJustGrid() const { return usual_tree_.tree.empty() && everywhere_.end == usual_.end; }

 private:
  // Leaves the usual rows in order_, and gives the far-reaching.
  Array<std::uint32_t> Divide();
  void AppendUnplaced();
  void CopyColumns();
  void BuildTree(Tree& tree, Run positions);
  void Tag(RoughPoints& rough, std::span<const std::uint32_t> rows) const;
  void CountMisfits();
  bool SidesLieAlike() const;

  // Cells that are too large matter only if they were chosen for other left rows.
  bool IsMisfit(float left_reach) const {
    const double reach = double{left_reach} + usual_reach();
    return reach > cell_size_ * Grid::kMostCellsReached ||
           (reused_ && reach * Grid::kMostCellsReached < cell_size_);
  }

  const PairTests& tests_;
  const SpatialInputs& inputs_;
  const Execution& execution_;
  Sieve sieve_ = nullptr;
  Array<std::uint32_t> order_;
  PickedColumns columns_;

  Run usual_;
  double cell_size_ = 0;
  Grid grid_;
  RoughPoints in_grid_;
  Tree usual_tree_;  // empty until it pays
  std::size_t misfits_ = 0;
  bool reused_ = false;
  Tree far_reaching_;
  Run everywhere_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_RIGHT_INDEX_H_
