// The logical plan: a tree of relational nodes, each with the columns that it gives.
//
// The binder's plan is already one that the executor can run. The optimiser only rewrites it, and
// neither looks at data in a way that could change an answer.
#ifndef ENTABLE_PLANNER_PLAN_H_
#define ENTABLE_PLANNER_PLAN_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/frames.h"
#include "common/vector.h"
#include "entable/query_result.h"
#include "planner/expr.h"
#include "planner/window_functions.h"
#include "storage/schema/ids.h"

namespace entable::internal {

class Catalog;
class State;
struct Search;

// "Fixed" below means that an expression reads no column of the node's input: only constants,
// parameters, outer columns and subqueries. It is evaluated each time that the node starts.

// Likes(*), or Likes(e) with a fixed `target`.
struct LinkTerm {
  ComponentId relation{};
  ExprPtr target;
  bool negated = false;
};

// ADDED C or CHANGED C. The component is in Pattern::all too.
struct ChangeTerm {
  ComponentId component{};
  bool added = false;
};

// Which entities a scan gives. OPTIONAL components do not narrow it, so they are not here.
struct Pattern {
  std::vector<ComponentId> all;
  std::vector<ComponentId> none;
  std::vector<std::vector<ComponentId>> any;  // at least one of each list
  // ONLY: the entity has no archetype component but these.
  std::optional<std::vector<ComponentId>> only;
  std::vector<LinkTerm> links;
  std::vector<ChangeTerm> changes;
};

struct ScanColumn {
  enum class Kind : std::uint8_t {
    // The entity. For a link or a singleton, an ENTITY value that names the row inside storage.
    kId,
    // NULL where the entity lacks the component.
    kField,
    // Whether the entity has `field.component`.
    kPresence,
    // The same three in a Scan of the past. They differ so that nothing takes them for the present.
    kPastId,
    kPastField,
    kPastPresence,
  };

  ColumnId id{};
  Kind kind = Kind::kId;
  FieldId field;
};

// The rows of an index whose first keys equal `equal`, and whose next key is within the bounds, in
// value order whatever the key's direction. All are fixed and of the key's own type; a NULL among
// them, or in those keys, matches nothing.
struct IndexRange {
  IndexId index{};
  std::vector<ExprPtr> equal;
  ExprPtr lower;
  ExprPtr upper;
  bool lower_inclusive = true;
  bool upper_inclusive = true;
};

// The rows that are named or lie in any of the ranges, each once.
struct RowLookup {
  std::vector<ExprPtr> entities;  // fixed
  std::vector<IndexRange> ranges;
};

// What AS OF reads: a named snapshot, or else the fixed BIGINT `tick`, of which NULL has no rows.
struct Past {
  std::string snapshot;
  ExprPtr tick;
  // The ids here and in the scan's columns are those of this schema.
  std::shared_ptr<const Catalog> catalog;
  std::optional<ComponentId> table;
  Pattern pattern;
};

// No inputs.
struct Scan {
  // A relation or a singleton to read instead of a pattern.
  std::optional<ComponentId> table;
  Pattern pattern;
  std::vector<ScanColumn> columns;
  // If set, it is read instead: `table` and `pattern` stay empty, and no index is used.
  std::optional<Past> past;

  // Each holds all the rows that are wanted. The scan takes the one with the fewest, as it starts.
  std::vector<RowLookup> lookups;
  // No filter above repeats the one lookup. Otherwise the scan may find it cheaper to take none.
  bool must_look_up = false;
  // Something above will probably want only the first few rows.
  bool stops_early = false;

  // In the place of those three, in a plan that runs by row.
  std::shared_ptr<Search> search;

  std::string alias;
  // How many written-out joins on `entity` the optimiser folded into this scan.
  int merged_joins = 0;
};

// No inputs. Fixed expressions, one for each of `columns`. One empty row is a SELECT without FROM.
struct Values {
  std::vector<ColumnId> columns;
  std::vector<std::vector<ExprPtr>> rows;
};

// No inputs. Fixed BIGINT bounds; a NULL one gives no rows.
struct Range {
  ColumnId column{};
  ExprPtr start;
  ExprPtr stop;
  ExprPtr step;
};

// Rows from outside storage: a file, or a table of `sys`.
class ExternalTable {
 public:
  virtual ~ExternalTable() = default;

  virtual std::string name() const = 0;
  virtual const std::vector<Column>& columns() const = 0;
  // Called once each time that a statement runs.
  virtual std::shared_ptr<const Rows> Read(const State& state) const = 0;
  // For a scan with an argument, called instead each time that it starts.
  virtual std::shared_ptr<const Rows> ReadFor(const State& state, const Value& /*argument*/) const {
    return Read(state);
  }
  virtual double EstimatedRows() const { return 100; }
};

// No inputs. One id for each of the table's columns.
struct ExternalScan {
  std::shared_ptr<const ExternalTable> table;
  std::vector<ColumnId> columns;
  ExprPtr argument;  // fixed; may be null
};

// Keeps the rows for which `predicate` is true.
struct Filter {
  ExprPtr predicate;
};

struct Computed {
  ColumnId id{};
  ExprPtr expr;
};

// Adds columns to those of its input. They read the input, not each other.
struct Project {
  std::vector<Computed> columns;
};

// Semi and anti joins give the left columns only.
enum class JoinKind : std::uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };

// Whether right rows without a match are given too.
inline bool KeepsRight(JoinKind kind) {
  return kind == JoinKind::kRight || kind == JoinKind::kFull;
}

enum class JoinMethod : std::uint8_t {
  // Holds the right input, hashed by `keys`, and streams the left past it. With no keys, range or
  // alternatives it is a nested loop. A right input that reads no outer column and no recursion's
  // working rows is held
  // once for the whole statement, however often the join restarts: joining a single empty row to
  // it on outer columns is how a correlated subquery avoids being quadratic.
  kHash,
  // The right input is a bare Scan, and the only key equates something on the left with its
  // entity. Nothing is held. Not for kRight or kFull.
  kEntityLookup,
  // Runs the right input again for each left row, whose columns are outer columns there. No keys.
  // Not for kRight or kFull.
  kLateral,
  // Holds both inputs, the right as for kHash, and tries only the pairs that `proximity` and `keys`
  // allow. `condition` repeats the keys. Rows come in any order.
  kSpatial,
  // An inner join like kSpatial that may also leave out any right row that is further from the
  // left one than `proximity.limit` matches are. A Sort above it does the rest.
  kNearest,
};

// Two expressions of one type, each over its own side, that must be equal.
struct JoinKey {
  ExprPtr left;
  ExprPtr right;
  bool nulls_match = false;
  // The join's only key, which can fail on a row that the condition would keep from it. The
  // condition repeats it, and such a row is tried with all those of the other side.
  bool is_tentative = false;
};

// Rules out the pairs in which `value`, of the right row, is NULL or outside the bounds, which are
// of its type and over the left row. The written predicate, in the join or above it, still decides.
// `value` cannot fail, and a bound that fails for a row does not bound it.
struct JoinRange {
  ExprPtr value;
  ExprPtr lower;
  ExprPtr upper;
  bool lower_inclusive = true;
  bool upper_inclusive = true;
};

// Over the right row. It cannot fail.
struct JoinOrderKey {
  ExprPtr value;
  bool descending = false;
  bool nulls_first = false;
};

// How near two rows must be for their pair to be of use. Unless it is tight it only rules pairs
// out, and the written predicate, in the join or above it, still decides. No expression here can
// fail or is volatile.
struct Proximity {
  enum class Shape : std::uint8_t {
    // The distance between the points is at most the sum of their reaches.
    kBall,
    // So is the gap on each axis.
    kBox,
    // The same, but written with comparisons that a NaN or an infinity passes beside its like.
    kRanges,
  };
  struct Side {
    std::vector<ExprPtr> axes;  // two or three numbers
    ExprPtr reach;              // a DOUBLE that is not negative; null for 0
    ExprPtr signed_reach;       // if tight, `reach` with the signs of its terms left on
  };

  bool is_on_torus() const {
    return std::ranges::any_of(sizes, [](const ExprPtr& size) { return size != nullptr; });
  }

  Shape shape = Shape::kBall;
  // For each axis, null or the length round which it wraps, which reads no column. A Join has none.
  std::vector<ExprPtr> sizes;
  // Only kNearest may have no reach on either side, which then means no bound.
  Side left;
  Side right;
  // How far the written arithmetic may misplace a point, as a share of its largest coordinate.
  double rounding = 0;
  // The first conjunct of the join's condition cannot fail, and holds of a pair that is well within
  // a ball if each reach equals its signed one.
  bool tight = false;

  // For kNearest: as in Sort, and the right row's entity if nothing else breaks ties.
  ExprPtr limit;
  ExprPtr offset;
  ExprPtr tie_breaker;
  // Also for kNearest: two values that the condition requires to differ.
  std::optional<JoinKey> unequal;
};

// Inputs: left, right. Rows come in left order, and those of one left row in right order, unless
// it has a range, an order or alternatives. Except with kRight and kFull, the executor gives all
// those of one left row in one morsel.
struct Join {
  JoinKind kind = JoinKind::kInner;
  JoinMethod method = JoinMethod::kHash;
  std::vector<JoinKey> keys;
  ExprPtr condition;  // over both sides, besides the keys; may be null
  std::optional<Proximity> proximity;

  // These three are for kHash.
  std::optional<JoinRange> range;
  // The stable order of each left row's matches. With a range, it begins with that one's value.
  std::vector<JoinOrderKey> order;
  // Lists of keys that stand in for `keys`, which each includes. Only the pairs that one of them
  // allows are tried, and the written predicate still decides. Not with the other two.
  std::vector<std::vector<JoinKey>> alternatives;
  // As in Scan.
  bool stops_early = false;
};

struct AggregateCall {
  ColumnId id{};
  const Signature* function = nullptr;
  std::vector<ExprPtr> args;
  ExprPtr filter;  // may be null
  bool distinct = false;
  Span span;
};

// One row a group, in order of first appearance; without keys, always exactly one. With keys and
// no calls it is DISTINCT.
struct Aggregate {
  std::vector<Computed> keys;
  std::vector<AggregateCall> calls;
};

struct SortKey {
  ColumnId column{};
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const SortKey&) const = default;
};

struct WindowBound {
  FrameSide side = FrameSide::kCurrentRow;
  // The same in every row: a BIGINT, or for kRange perhaps a DOUBLE.
  std::optional<ColumnId> offset;

  bool operator==(const WindowBound&) const = default;
};

struct WindowFrame {
  FrameUnit unit = FrameUnit::kRange;
  WindowBound start = {FrameSide::kPreceding};
  WindowBound end;
  // For kRange with an offset: the window's one sort key, in the type of the offsets.
  ColumnId key{};

  bool operator==(const WindowFrame&) const = default;
};

struct WindowCall {
  ColumnId id{};
  WindowFunction function{};
  const Signature* aggregate = nullptr;
  std::vector<ColumnId> args;
  std::optional<ColumnId> filter;
  WindowFrame frame;
  Span span;

  std::string_view name() const {
    return aggregate != nullptr ? aggregate->name : kWindowFunctions[ToIndex(function)].name;
  }
};

// Adds a column for each call to those of its input, whose rows keep their order. Rows that tie in
// `order` are taken in that order too.
struct Window {
  std::vector<ColumnId> partition;
  std::vector<SortKey> order;
  std::vector<WindowCall> calls;
};

// Stable. With a fixed BIGINT `limit` that is not NULL, it gives only that many first rows after
// skipping none, and holds no more; `offset`, likewise, adds to them.
struct Sort {
  std::vector<SortKey> keys;
  ExprPtr limit;
  ExprPtr offset;
  // Nothing else reads the columns of the keys.
  bool keys_are_hidden = false;
};

// Fixed BIGINTs. Either may be null, or be NULL, for none.
struct Limit {
  ExprPtr limit;
  ExprPtr offset;
};

enum class SetKind : std::uint8_t { kUnionAll, kIntersect, kIntersectAll, kExcept, kExceptAll };

// Any number of inputs for kUnionAll, else two. UNION is an Aggregate over kUnionAll.
struct SetOperation {
  SetKind kind = SetKind::kUnionAll;
  std::vector<ColumnId> columns;
  // For each input, its columns in the order and of the types of `columns`.
  std::vector<std::vector<ColumnId>> input_columns;
};

enum class CteId : std::uint32_t {};

// Inputs: definition, body. Gives the body's rows. The definition's `columns` are computed when a
// CteScan in the body first asks for them, and held until this node starts again.
struct With {
  CteId cte{};
  std::vector<ColumnId> columns;
  std::string name;
};

// Inputs: seed, step. Inside the step, a CteScan of `cte` gives the rows of the round before.
// Streams, so a LIMIT above it ends an endless recursion.
struct Recursion {
  CteId cte{};
  bool distinct = false;
  std::vector<ColumnId> columns;
  std::vector<std::vector<ColumnId>> input_columns;
  std::string name;
};

// No inputs. One id for each column of the With, the Recursion or the Write that defines `cte`.
struct CteScan {
  CteId cte{};
  std::vector<ColumnId> columns;
  std::string name;
};

struct Plan {
  std::variant<Scan, Values, Range, ExternalScan, Filter, Project, Join, Aggregate, Sort, Limit,
               SetOperation, With, Recursion, CteScan, Window>
      node;
  std::vector<PlanPtr> inputs;
  // The columns that the node gives, in the order of its batches: those that something above it
  // reads. Set by PruneColumns, the last step of planning.
  std::vector<ColumnId> output;
};

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_PLAN_H_
