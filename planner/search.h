// How a Scan finds its rows when its statement runs a row at a time, inside FOR EACH.
//
// "Fixed" expressions read no column of the scan. "Own" ones read nothing else, but for singletons
// and the statement's parameters.
#ifndef ENTABLE_PLANNER_SEARCH_H_
#define ENTABLE_PLANNER_SEARCH_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "planner/expr.h"

namespace entable::internal {

// A statement runs in batches instead if it would read more rows than this of a table, one by one.
inline constexpr std::size_t kMostRowsScannedByRow = 256;

struct Search {
  struct Key {
    ExprPtr own;
    ExprPtr fixed;           // of the same type
    bool is_narrow = false;  // `own` fits 32 bits
  };
  // `value`, moved outwards by `reach` if that is not null. Both are fixed numbers.
  struct End {
    ExprPtr value;
    ExprPtr reach;
    bool is_strict = false;
  };
  struct Axis {
    ExprPtr own;
    End low;
    End high;
    // If not null, the axis is a circle of this length.
    ExprPtr size;
    // All are integers, and `own` fits 32 bits. Any other axis is searched with a margin.
    bool is_exact = false;
  };
  enum class Order : std::uint8_t {
    kAny,
    kRandom,
    // The axes have no reach. It gives nearer rows first, until the Sort above it has enough.
    kNearest,
  };

  bool has_index() const { return !keys.empty() || !axes.empty(); }
  // Whether its cost does not grow with the table.
  bool is_selective() const {
    return entity != nullptr || has_index() || order == Order::kRandom || stops_at_once;
  }

  // Fixed. If it is set there is nothing else.
  ExprPtr entity;
  std::vector<Key> keys;
  // Whether all the keys fit one word, which then tells rows apart.
  bool keys_are_exact = false;
  std::vector<Axis> axes;  // at most three
  // The axes have one centre and one reach, and the rows lie within a ball.
  bool is_ball = false;
  // An own DOUBLE that adds to every reach. May be null.
  ExprPtr own_reach;
  // What is true of every row that the keys and the axes allow. The Filter above has the rest.
  ExprPtr decided;
  Order order = Order::kAny;
  bool stops_at_once = false;
  // Whether the table has an index that a batch would use.
  bool has_stored_index = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_SEARCH_H_
