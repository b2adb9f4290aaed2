// One loop that computes several expressions: its inputs, its program, and the way that it runs.
//
// A *port* is a column or a uniform value that the loop reads, or a column that it writes. The
// program is made for what has been seen at the ports so far: which have had a NULL, and how large
// their integers have been. That only ever grows, and in coarse steps, so the program is soon made
// for the last time.
//
// For each batch: feed the inputs, Prepare, point the outputs, and Run. For one thread. Once it has
// been prepared for what it is fed, only computed inputs allocate.
#ifndef ENTABLE_ENGINE_EXEC_EXPR_FUSED_LOOP_H_
#define ENTABLE_ENGINE_EXEC_EXPR_FUSED_LOOP_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/assert.h"
#include "engine/exec/expr/compiler.h"
#include "engine/exec/program/interpreter.h"
#include "engine/exec/program/lowering.h"
#include "engine/exec/program/routine.h"

namespace entable::internal {

// Tells when something has been given enough rows, or been run often enough, to repay making a
// program for it.
class Warmth {
 public:
  // For a loop that is fed anew for each batch.
  static constexpr std::size_t kFewestOfBatch = 8;

  // Notes that `rows` rows are about to be computed. Fewer than `fewest` are never worth a loop.
  bool IsWarm(std::size_t rows, std::size_t fewest, const Execution& execution) {
    const Fusing fusing = execution.loops.fusing;
    if (fusing != Fusing::kWhenItPays || rows < fewest) return fusing == Fusing::kAlways;
    if (first_run_ == 0) first_run_ = execution.run_started;
    rows_ += rows;
    return rows_ >= kBatchRows || first_run_ != execution.run_started;
  }

 private:
  std::size_t rows_ = 0;
  std::uint64_t first_run_ = 0;
};

class FusedLoop {
 public:
  using Port = std::uint32_t;
  struct PortInfo {
    Type type;
    bool is_uniform = false;
    // These two are for the inputs of the expressions. One that is just a column has no node.
    const Expr* expr = nullptr;
    NodePtr node = nullptr;
    std::uint32_t position = ExprNode::kNotAnInput;

    bool has_nulls = false;
    Interval range = {};                             // empty for any value of its type
    std::optional<std::uint64_t> uniform_bits = {};  // what its slot holds
  };

  // Each expression must be one that CanFuse. `purpose` is a literal for EXPLAIN ANALYZE.
  FusedLoop(ExprCompiler& compiler, std::span<const Expr* const> exprs, std::string_view purpose);

  // The inputs of the expressions come first.
  std::span<const PortInfo> ports() const { return ports_; }
  // Whether some column comes from the evaluator.
  bool computes_columns() const { return computes_columns_; }
  // One that the owner feeds, or has written.
  Port AddPort(Type type, bool is_uniform = false);

  // These evaluate and feed the inputs of the expressions. The first may fail as they do.
  void FeedUniforms(const Frame& frame);
  void FeedColumns(const Frame& frame, const Bool* wanted);
  void Feed(Port port, const Vector& column) {
    if (column.nulls != nullptr) ExpectNulls(port);
    Point(port, column.data, column.nulls != nullptr ? column.nulls : no_nulls_);
  }
  void FeedUniform(Port port, const Vector& value);
  void FeedFlag(Port port, bool value) {
    const Bool flag = value ? 1 : 0;
    FeedUniform(port, {&flag, nullptr, Type::boolean});
  }
  void ExpectNulls(Port port) {
    is_stale_ = is_stale_ || !ports_[port].has_nulls;
    ports_[port].has_nulls = true;
  }
  // Whoever calls this once must do so for every range that the port is given afterwards.
  void ExpectRange(Port port, Interval range) {
    if (!range.empty() && !ports_[port].range.Contains(range)) [[unlikely]]
      WidenRange(port, range);
  }
  // For a loop with the same ports. It leaves out the columns that are computed.
  void ExpectTheSameAs(const FusedLoop& other);
  // For an owner that gives no ranges: takes INT columns to be small until a run stops.
  void GuessColumns() { guesses_columns_ = true; }
  // Says that `write` of Prepare would write another program.
  void Invalidate() { is_stale_ = true; }

  // Has `write` write the program if that is stale, and compiles it if that pays, now that `rows`
  // more rows are coming. False if the program is too long to use.
  bool Prepare(std::size_t rows, absl::FunctionRef<void(program::Lowering&)> write);
  // These are for `write`. The NULL flags are stored only if `with_nulls`.
  program::Datum Read(program::Builder& builder, Port port) const;
  static void Write(Port port, const program::Datum& value, bool with_nulls);
  static void Bound(Port port, const program::Datum& value);
  static void Sum(Port port, program::Term value, program::Term rows);
  // While the uniform flag `skips` is set, the loop branches round rows that are not matched.
  void SkipUnless(program::Term matched, Port skips) const;

  void Point(Port port, const void* cells, const Bool* nulls) {
    void** streams = &streams_[std::size_t{2} * port];
    streams[0] = const_cast<void*>(cells);
    streams[1] = const_cast<Bool*>(nulls);
  }
  // For a loop that is prepared, and of whose rows so many match.
  bool IsWorthSkipping(std::size_t matched, std::size_t rows) const;
  program::Progress Run(std::size_t rows) {
    ENTABLE_ASSERT(!is_stale_);
    const program::Progress progress = code_ != nullptr
                                           ? code_->Run(streams_.data(), slots_.data(), rows)
                                           : interpreter_->Run(streams_.data(), rows);
    if (progress.rows < rows) [[unlikely]]
      GuessLarger();
    return progress;
  }

  // Of a port that has a Bound: what the runs since ClearBounds have written. Once prepared.
  void ClearBounds(Port port);
  Interval BoundsOf(Port port) const;
  // Likewise, of one that has a Sum in the lane of T.
  void ClearSum(Port port) { slots_[2 * port].words = {}; }
  template <typename T>
  T SumOf(Port port) const {
    std::array<T, program::kSlotRows> copies;
    std::memcpy(copies.data(), &slots_[2 * port], sizeof copies);
    return std::accumulate(copies.begin(), copies.end(), T{0});
  }

 private:
  void WidenRange(Port port, Interval range);
  void GuessLarger();
  void Rewrite(absl::FunctionRef<void(program::Lowering&)> write);

  const Execution& execution_;
  const std::string_view purpose_;
  const Bool* const no_nulls_ = BoolVector(false).cells<Bool>();
  std::vector<PortInfo> ports_;
  std::unordered_map<const Expr*, Port> port_of_;
  std::vector<Port> uniforms_;
  std::vector<std::pair<Port, std::uint32_t>> columns_;  // each with its PortInfo::position
  bool computes_columns_ = false;
  // A port has two of each: for its cells and its NULL flags, or for its least and greatest value.
  std::vector<void*> streams_;
  std::vector<program::Slot> slots_;

  std::size_t stops_ = 0;
  bool guesses_columns_ = false;
  bool is_stale_ = true;
  std::shared_ptr<program::Routine> routine_;  // null if the program is too long
  const program::MachineCode* code_ = nullptr;
  std::optional<program::Interpreter> interpreter_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_EXPR_FUSED_LOOP_H_
