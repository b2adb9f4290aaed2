#include "engine/exec/turns/scan_terms.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/exhaustion.h"
#include "engine/exec/expr/fusion.h"
#include "engine/exec/program/lowering.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostTerms = 32;
constexpr std::size_t kMostInstructions = 2000;

template <typename Inputs>
auto FindInput(Inputs& inputs, const Expr& expr) {
  return std::ranges::find_if(inputs, [&](const auto& each) { return SameExpr(*each.expr, expr); });
}

}  // namespace

class ScanTerms::Term final : public RowNode {
 public:
  Term(const ScanTerms& owner, const Stream& output)
      : owner_(owner), output_(output), type_(output.expr->type) {}

  Scalar Evaluate() override {
    const std::size_t row = owner_.row_;
    if (row == kNoRow) return by_nodes();
    const auto* cells = reinterpret_cast<const std::byte*>(output_.cells.data());
    Scalar value = {0, output_.nulls[row]};
    if (type_ == Type::boolean) {
      value.bits = std::to_integer<Bool>(cells[row]);
    } else if (type_ == Type::float32 || type_ == Type::int32) {
      std::int32_t narrow = 0;
      std::memcpy(&narrow, cells + row * sizeof narrow, sizeof narrow);
      value.bits = Scalar::Of(narrow).bits;
    } else {
      value.bits = output_.cells[row];
    }
    return value;
  }

  Operand by_nodes;

 private:
  const ScanTerms& owner_;
  const Stream& output_;
  Type type_;
};

ScanTerms::ScanTerms(RowContext& context, const Scan& scan) : context_(context), scan_(scan) {
  for (const ScanColumn& column : scan.columns) layout_.push_back(column.id);
}

Operand ScanTerms::Add(RowCompiler& compiler, const Expr& expr) {
  if (terms_.size() == kMostTerms || !FusingPays(expr, layout_)) return {};
  bool reads_columns = true;
  ForEachLoopInput(expr, layout_, [&](const Expr& input, bool is_uniform) {
    reads_columns = reads_columns && (is_uniform || input.kind == ExprKind::kColumn);
  });
  if (!reads_columns) return {};
  return {terms_.emplace_back(compiler.New<Term>(*this, outputs_.emplace_back(Stream{&expr})))};
}

void ScanTerms::AddInput(RowCompiler& compiler, const Expr& expr, bool is_uniform) {
  if (is_uniform) {
    if (FindInput(uniforms_, expr) == uniforms_.end())
      uniforms_.push_back({&expr, compiler.Compile(expr)});
    return;
  }
  if (FindInput(inputs_, expr) != inputs_.end()) return;
  const ScanColumn& column = *std::ranges::find(scan_.columns, expr.column, &ScanColumn::id);
  if (column.kind == ScanColumn::Kind::kId) {
    id_stream_ = inputs_.size();
  } else {
    const ComponentId component = column.field.component;
    auto part = std::ranges::find(parts_, component,
                                  [](const Part& each) { return each.finder.component(); });
    if (part == parts_.end()) part = parts_.insert(part, {{compiler.state(), component}});
    part->fields.push_back({inputs_.size(), column.field.position});
  }
  inputs_.push_back({&expr});
}

void ScanTerms::Finish(RowCompiler& compiler) {
  for (std::size_t i = 0; i < terms_.size(); ++i) {
    const Expr& expr = *outputs_[i].expr;
    terms_[i]->by_nodes = compiler.Compile(expr);
    ForEachLoopInput(expr, layout_, [&](const Expr& input, bool is_uniform) {
      AddInput(compiler, input, is_uniform);
    });
  }
  if (!terms_.empty()) WriteProgram();
}

void ScanTerms::WriteProgram() {
  using program::Op;
  program::Builder builder;
  const auto find_input = [&](const Expr& expr) -> std::optional<program::Datum> {
    const auto read = [&](Op op, std::ptrdiff_t place) {
      return program::Datum{
          expr.type,
          builder.Read(op, program::LaneOf(expr.type), static_cast<std::uint32_t>(place)),
          builder.Mask(false), program::RangeOf(expr.type)};
    };
    if (const auto input = FindInput(inputs_, expr); input != inputs_.end())
      return read(Op::kLoad, input - inputs_.begin());
    const auto uniform = FindInput(uniforms_, expr);
    return uniform != uniforms_.end()
               ? std::optional(read(Op::kUniform, uniform - uniforms_.begin()))
               : std::nullopt;
  };
  program::Lowering lowering(builder, find_input, {});
  std::vector<program::Datum> values;
  for (const Stream& output : outputs_) {
    values.push_back(lowering.Lower(*output.expr, builder.Mask(true)));
    values.back().term = values.back().cell();
  }
  lowering.Guard();
  auto stream = static_cast<std::uint32_t>(inputs_.size());
  for (const program::Datum& value : values) {
    builder.Effect(Op::kStore, value.term, stream);
    if (!IsNever(value.is_null)) builder.Effect(Op::kStore, value.is_null, stream + 1);
    stream += 2;
  }
  program::Program program = builder.Finish(static_cast<std::uint32_t>(uniforms_.size()));
  if (program.code.size() > kMostInstructions) return;
  slots_.resize(program.slots);
  for (const program::Instruction& each : program.code) {
    if (each.op == Op::kConstant) slots_[each.place].Fill(each.lane, each.immediate);
  }
  routine_ = context_.routines->FindOrAdd(std::move(program), "a search");
  interpreter_.emplace(routine_->program(), slots_.data());
}

bool ScanTerms::FeedUniforms() {
  try {
    for (std::size_t i = 0; i < uniforms_.size(); ++i) {
      const Type type = uniforms_[i].expr->type;
      const Scalar value = uniforms_[i].value();
      if (value.is_null) return false;
      if (std::exchange(uniforms_[i].bits, value.bits) != value.bits)
        slots_[i].Fill(program::LaneOf(type), type == Type::boolean ? 0 - value.bits : value.bits);
    }
    return true;
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    return false;
  }
}

bool ScanTerms::Gather(std::span<const Entity> ids) {
  if (ids.size() > capacity_) {
    streams_.clear();
    const std::size_t capacity = 2 * ids.size();
    const auto add_stream = [&](auto& array) {
      array.assign(capacity + program::kSlotRows, 0);
      streams_.push_back(array.data());
    };
    for (Stream& input : inputs_) add_stream(input.cells);
    for (Stream& output : outputs_) {
      add_stream(output.cells);
      add_stream(output.nulls);
    }
    capacity_ = capacity;
  }
  if (id_stream_) std::memcpy(streams_[*id_stream_], ids.data(), ids.size_bytes());
  const State& state = *context_.state;
  for (Part& part : parts_) {
    for (std::size_t row = 0; row < ids.size(); ++row) {
      const FoundRow found = part.finder.Find(state, ids[row]);
      if (!found) return false;
      const PagedRow at(found.row, state.page_shift());
      for (const auto [stream, position] : part.fields) {
        const PagedArray& column = found.columns[position];
        const Vector cell = column.RowVector(at);
        if (cell.is_null(0)) return false;
        std::byte* to = static_cast<std::byte*>(streams_[stream]) + row * column.cell_bytes();
        if (column.cell_bytes() == sizeof(std::uint64_t)) {
          std::memcpy(to, cell.data, sizeof(std::uint64_t));
        } else if (column.cell_bytes() == sizeof(std::uint32_t)) {
          std::memcpy(to, cell.data, sizeof(std::uint32_t));
        } else {
          *to = *cell.cells<std::byte>();
        }
      }
    }
  }
  return true;
}

bool ScanTerms::Compute(std::span<const Entity> ids) {
  const LoopOptions& options = context_.loops;
  if (routine_ == nullptr || options.fusing == Fusing::kNever || !FeedUniforms() || !Gather(ids))
    return false;
  // A search counts as a run of a statement only once in so many, so that a short loop compiles
  // nothing.
  constexpr std::uint64_t kSearchesOfRun = 64;
  const program::MachineCode* code = options.jit
                                         ? routine_->CodeFor(ids.size(), ++runs_ / kSearchesOfRun,
                                                             options.fusing == Fusing::kAlways)
                                         : nullptr;
  const program::Progress progress = code != nullptr
                                         ? code->Run(streams_.data(), slots_.data(), ids.size())
                                         : interpreter_->Run(streams_.data(), ids.size());
  return progress.rows == ids.size();
}

}  // namespace entable::internal
