#include "engine/exec/expr/fused_loop.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "engine/exec/expr/fusion.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// The steps leave room for what is usually done with such numbers: two of 15 bits multiply within
// 32, as does one of 22 with a percentage, and two of 30 add up.
Interval CoarserRange(Interval range) {
  const auto step_for = [](std::int64_t bound) {
    for (const int bits : {15, 18, 20, 22, 24, 26, 28, 29, 30, 31, 32, 40, 49, 56, 62}) {
      if (Interval::OfBits(bits).Contains(bound)) return Interval::OfBits(bits);
    }
    return kAnyBigint;
  };
  return {range.low >= 0 ? std::min<std::int64_t>(range.low, 1) : step_for(range.low).low,
          step_for(std::max<std::int64_t>(range.high, 0)).high};
}

// By how many runs have stopped.
constexpr auto kGuesses = std::to_array<program::Guess>({{20, 15}, {31, 22}, {}});

template <typename T>
Interval BoundsInSlots(const program::Slot* slots) {
  std::array<std::array<T, program::kSlotRows>, 2> copies;
  for (std::size_t i = 0; i < 2; ++i) std::memcpy(&copies[i], &slots[i], sizeof copies[i]);
  const Interval bounds = {std::ranges::min(copies[0]), std::ranges::max(copies[1])};
  return bounds.empty() ? Interval{} : bounds;
}

}  // namespace

FusedLoop::FusedLoop(ExprCompiler& compiler, std::span<const Expr* const> exprs,
                     std::string_view purpose)
    : execution_(compiler.execution()), purpose_(purpose) {
  const auto add_input = [&](const Expr& expr, bool is_uniform) {
    const auto same = std::ranges::find_if(
        ports_, [&](const PortInfo& known) { return SameExpr(*known.expr, expr); });
    port_of_[&expr] = static_cast<Port>(same - ports_.begin());
    if (same != ports_.end()) return;
    const Port port = AddPort(expr.type, is_uniform);
    is_uniform ? uniforms_.push_back(port) : columns_.push_back({port, 0});
    ports_.back().expr = &expr;
  };
  for (const Expr* expr : exprs) ForEachLoopInput(*expr, compiler.input(), add_input);
  // `alive` comes last, to share the lookups of the references that are followed.
  for (const bool alive : {false, true}) {
    for (PortInfo& info : ports_) {
      if ((info.expr->kind == ExprKind::kAlive) != alive) continue;
      info.node =
          info.is_uniform ? compiler.CompileUniform(*info.expr) : compiler.Compile(*info.expr);
      info.position = info.node->input_position();
      if (info.position != ExprNode::kNotAnInput) info.node = nullptr;
      computes_columns_ = computes_columns_ || (info.node != nullptr && !info.is_uniform);
    }
  }
  for (auto& [port, position] : columns_) position = ports_[port].position;
}

FusedLoop::Port FusedLoop::AddPort(Type type, bool is_uniform) {
  ENTABLE_ASSERT(routine_ == nullptr);
  ports_.push_back({type, is_uniform});
  streams_.resize(2 * ports_.size());
  slots_.resize(2 * ports_.size());
  return static_cast<Port>(ports_.size() - 1);
}

void FusedLoop::FeedUniforms(const Frame& frame) {
  for (const Port port : uniforms_) FeedUniform(port, ports_[port].node->Evaluate(frame, nullptr));
}

void FusedLoop::FeedColumns(const Frame& frame, const Bool* wanted) {
  const Vector* const given = frame.columns.data();
  for (const auto& [port, position] : columns_) {
    if (position != ExprNode::kNotAnInput) [[likely]] {
      Feed(port, given[position]);
    } else {
      Feed(port, ports_[port].node->Evaluate(frame, wanted));
    }
  }
}

void FusedLoop::FeedUniform(Port port, const Vector& value) {
  PortInfo& info = ports_[port];
  if (value.is_null(0)) {
    ExpectNulls(port);
    slots_[2 * port + 1].Fill(program::Lane::kMask, ~std::uint64_t{0});
    info.uniform_bits.reset();
    return;
  }
  std::int64_t bits = 0;
  if (info.type == Type::boolean) {
    bits = -std::int64_t{*value.cells<Bool>()};
  } else if (CellBytes(info.type) == sizeof(std::int32_t)) {
    std::int32_t narrow = 0;
    std::memcpy(&narrow, value.data, sizeof narrow);
    bits = narrow;
  } else {
    std::memcpy(&bits, value.data, sizeof bits);
  }
  if (info.uniform_bits == static_cast<std::uint64_t>(bits)) return;
  const bool was_null = !std::exchange(info.uniform_bits, bits);
  if (IsInteger(info.type)) ExpectRange(port, {bits, bits});
  slots_[2 * port].Fill(program::LaneOf(info.type), bits);
  if (was_null) slots_[2 * port + 1].Fill(program::Lane::kMask, 0);
}

void FusedLoop::WidenRange(Port port, Interval range) {
  ports_[port].range = CoarserRange(ports_[port].range.Union(range));
  is_stale_ = true;
}

void FusedLoop::GuessLarger() {
  if (stops_ + 1 == kGuesses.size()) return;
  ++stops_;
  is_stale_ = true;
}

void FusedLoop::ExpectTheSameAs(const FusedLoop& other) {
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    PortInfo& mine = ports_[i];
    const PortInfo& theirs = other.ports_[i];
    if (mine.node != nullptr && !mine.is_uniform) continue;
    is_stale_ = is_stale_ || mine.has_nulls != theirs.has_nulls || mine.range != theirs.range;
    mine.has_nulls = theirs.has_nulls;
    mine.range = theirs.range;
  }
}

bool FusedLoop::Prepare(std::size_t rows, absl::FunctionRef<void(program::Lowering&)> write) {
  if (is_stale_) Rewrite(write);
  if (routine_ == nullptr) return false;
  const LoopOptions& options = execution_.loops;
  code_ = options.jit
              ? routine_->CodeFor(rows, execution_.run_started, options.fusing == Fusing::kAlways)
              : nullptr;
  if (code_ != nullptr) {
    interpreter_.reset();
  } else if (!interpreter_) {
    interpreter_.emplace(routine_->program(), slots_.data());
  }
  return true;
}

void FusedLoop::Rewrite(absl::FunctionRef<void(program::Lowering&)> write) {
  constexpr std::size_t kMostInstructions = 4000;
  program::Builder builder;
  const auto find_input = [&](const Expr& expr) -> std::optional<program::Datum> {
    const auto found = port_of_.find(&expr);
    if (found == port_of_.end()) return std::nullopt;
    return Read(builder, found->second);
  };
  program::Guess guess = kGuesses[stops_];
  if (!guesses_columns_) guess.int_column = program::Guess().int_column;
  program::Lowering lowering(builder, find_input, guess);
  write(lowering);
  program::Program finished = builder.Finish(static_cast<std::uint32_t>(2 * ports_.size()));

  interpreter_.reset();
  routine_ = nullptr;
  if (finished.code.size() <= kMostInstructions) {
    slots_.resize(finished.slots);
    for (const program::Instruction& each : finished.code) {
      if (each.op == program::Op::kConstant) slots_[each.place].Fill(each.lane, each.immediate);
    }
    routine_ = execution_.routines->FindOrAdd(std::move(finished), purpose_);
  }
  is_stale_ = false;
}

program::Datum FusedLoop::Read(program::Builder& builder, Port port) const {
  const PortInfo& info = ports_[port];
  const program::Op op = info.is_uniform ? program::Op::kUniform : program::Op::kLoad;
  program::Datum value{
      info.type, builder.Read(op, program::LaneOf(info.type), 2 * port),
      info.has_nulls ? builder.Read(op, program::Lane::kMask, 2 * port + 1) : builder.Mask(false),
      info.range.empty() ? program::RangeOf(info.type) : info.range};
  if (info.is_uniform && value.range.FitsBits(31) && IsInteger(info.type)) {
    value.term = Convert(value.term, program::Lane::kI32);
  }
  return value;
}

void FusedLoop::Write(Port port, const program::Datum& value, bool with_nulls) {
  program::Builder& builder = *value.term.builder;
  builder.Effect(program::Op::kStore, value.cell(), 2 * port);
  if (with_nulls) builder.Effect(program::Op::kStore, value.is_null, 2 * port + 1);
}

void FusedLoop::Bound(Port port, const program::Datum& value) {
  value.term.builder->Effect(program::Op::kBound, value.cell(), 2 * port);
}

void FusedLoop::Sum(Port port, program::Term value, program::Term rows) {
  value.builder->Effect(program::Op::kSum, value, 2 * port,
                        IsAlways(rows) ? program::Term() : rows);
}

void FusedLoop::SkipUnless(program::Term matched, Port skips) const {
  program::Builder& builder = *matched.builder;
  builder.Effect(program::Op::kSkipUnless, Or(matched, Not(Read(builder, skips).term)));
}

bool FusedLoop::IsWorthSkipping(std::size_t matched, std::size_t rows) const {
  // A turn that matches is a mispredicted branch and a wait for memory, like so many operations.
  constexpr std::size_t kCostOfBranch = 200;
  const std::size_t size = routine_->program().code.size();
  return matched * program::kSlotRows * (size + kCostOfBranch) < rows * size;
}

void FusedLoop::ClearBounds(Port port) {
  const Type type = ports_[port].type;
  slots_[2 * port].Fill(program::LaneOf(type), program::RangeOf(type).high);
  slots_[2 * port + 1].Fill(program::LaneOf(type), program::RangeOf(type).low);
}

Interval FusedLoop::BoundsOf(Port port) const {
  return ports_[port].type == Type::int32 ? BoundsInSlots<std::int32_t>(&slots_[2 * port])
                                          : BoundsInSlots<std::int64_t>(&slots_[2 * port]);
}

}  // namespace entable::internal
