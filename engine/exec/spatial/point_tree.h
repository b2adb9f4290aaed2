// A k-d tree for each group of keys: for the searches that no one size of cell suits.
//
// Building takes n log n. A node is split at its median, so the depth is at most 32.
#ifndef ENTABLE_ENGINE_EXEC_SPATIAL_POINT_TREE_H_
#define ENTABLE_ENGINE_EXEC_SPATIAL_POINT_TREE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/memory.h"
#include "engine/exec/spatial/points.h"
#include "engine/exec/spatial/sieve.h"

namespace entable::internal {

class PointTree {
 public:
  // Gives the members of a point's group, nearest first.
  class Walk {
   public:
    // It leaves out the rows that have the label `shunned`.
    void Start(const PointTree& tree, const Point& from, std::uint32_t shunned = kNoRow);
    // The next row, or kNoRow if none is left within the distance `most`, which never grows.
    std::uint32_t Next(double most);
    // Of the last row given.
    double distance() const;

   private:
    struct Step {
      double square = 0;
      std::uint32_t number = 0;  // of a node, or a row
      bool is_row = false;

      bool operator>(const Step& other) const { return square > other.square; }
    };

    bool Shuns(std::uint32_t label) const { return label == shunned_ && label != kNoRow; }
    void Push(Step step);
    void TakeUpLater();
    void Descend(std::uint32_t number);

    const PointTree* tree_ = nullptr;
    Point from_{};
    std::uint32_t shunned_ = kNoRow;
    double last_square_ = 0;
    std::vector<Step> heap_;
    // Most walks end at their first row. So a step beyond the nearest row so far is only listed,
    // and joins the heap if the walk gets as far as one of those.
    std::vector<Step> later_;
    double most_square_ = 0;
    double nearest_row_ = 0;
    double nearest_later_ = 0;
  };

  // `members` are rows of `points`. Runs are positions in rows(). `labels` is empty, or has a
  // number for each point.
  void Build(std::span<const Point> points, std::span<const std::uint32_t> members,
             std::span<const std::uint32_t> labels = {});

  bool empty() const { return rows_.empty(); }
  std::span<const std::uint32_t> rows() const { return rows_; }

  // Replaces `runs` with some that hold each member that `point` reaches, and returns their length.
  std::size_t FindRuns(const Point& point, std::vector<Run>& runs) const;

 private:
  struct Entry {
    Point point;
    std::uint32_t row;
    std::uint32_t label;
  };
  // The first child of a node is the next node.
  struct Node {
    double SquareDistanceTo(const Point& point) const;

    std::array<double, 3> low{};
    std::array<double, 3> high{};
    float reach = 0;
    Run run;
    std::uint32_t second_child = 0;  // 0 in a leaf
    std::uint32_t label = kNoRow;    // if all its entries have one
  };

  std::uint32_t AddNode(Run run);
  std::uint32_t RootOf(const Point& point) const {
    return point.group < roots_.size() ? roots_[point.group] : kNoRow;
  }
  std::size_t AppendRuns(std::uint32_t number, const Point& point, std::vector<Run>& runs) const;

  Array<Entry> entries_;
  Array<std::uint32_t> rows_;
  Array<Node> nodes_;
  Array<std::uint32_t> roots_;  // by group
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SPATIAL_POINT_TREE_H_
