// The plan nodes on single rows, but for scans and aggregates.
#include <algorithm>
#include <limits>
#include <numeric>
#include <variant>

#include "common/platform/compiler.h"
#include "engine/exec/operators/limit.h"
#include "engine/exec/turns/row_compiler.h"
#include "engine/exec/turns/row_scan.h"
#include "planner/make.h"

namespace entable::internal {
namespace {

struct Load {
  Scalar* target;
  Operand value;
};

// A sink that passes rows on, so that its source is its input's.
class Stage : public RowPart, public RowSink {
 protected:
  explicit Stage(RowSink& next) : next_(next) {}
  RowSink& next_;
};

class FilterStage final : public Stage {
 public:
  FilterStage(RowSink& next, std::vector<Operand> conjuncts)
      : Stage(next), conjuncts_(std::move(conjuncts)) {}

  bool Push() override {
    for (const Operand& conjunct : conjuncts_) {
      if (!conjunct().is_true()) return true;
    }
    return next_.Push();
  }

 private:
  std::vector<Operand> conjuncts_;
};

class ProjectStage final : public Stage {
 public:
  ProjectStage(RowSink& next, std::vector<Load> loads) : Stage(next), loads_(std::move(loads)) {}

  bool Push() override {
    for (const auto& [target, value] : loads_) *target = value();
    return next_.Push();
  }

 private:
  std::vector<Load> loads_;
};

class ValuesSource final : public RowSource {
 public:
  ValuesSource(RowCompiler& compiler, const Values& node, RowSink& next)
      : context_(compiler.context()), next_(next) {
    for (const std::vector<ExprPtr>& row : node.rows) {
      std::vector<Load>& loads = rows_.emplace_back();
      for (std::size_t i = 0; i < row.size(); ++i)
        loads.push_back({compiler.RegisterOf(node.columns[i]), compiler.Compile(*row[i])});
    }
  }

  bool Run() override {
    for (const std::vector<Load>& row : rows_) {
      for (const auto& [target, value] : row) *target = value();
      context_.NextRow();
      if (!next_.Push()) return false;
    }
    return true;
  }

 private:
  RowContext& context_;
  RowSink& next_;
  std::vector<std::vector<Load>> rows_;
};

class RangeSource final : public RowSource {
 public:
  RangeSource(RowCompiler& compiler, const Range& node, RowSink& next)
      : context_(compiler.context()),
        next_(next),
        target_(compiler.RegisterOf(node.column)),
        bounds_(compiler.CompileAll(std::array{node.start, node.stop, node.step})),
        span_(node.step->span) {}

  bool Run() override {
    const std::array bounds = {bounds_[0](), bounds_[1](), bounds_[2]()};
    if (std::ranges::any_of(bounds, &Scalar::is_null)) return true;
    const auto stop = bounds[1].as<std::int64_t>();
    const auto step = bounds[2].as<std::int64_t>();
    if (step == 0) Fail(ErrorCode::invalid_argument, "the step of a range is 0", span_);
    for (auto i = bounds[0].as<std::int64_t>(); step > 0 ? i < stop : i > stop;) {
      *target_ = Scalar::Of(i);
      context_.NextRow();
      if (!next_.Push()) return false;
      if (AddOverflows(i, step, i)) break;
    }
    return true;
  }

 private:
  RowContext& context_;
  RowSink& next_;
  Scalar* target_;
  std::vector<Operand> bounds_;
  Span span_;
};

// Is pushed each left row.
class JoinStage final : public Stage {
 public:
  JoinStage(RowCompiler& compiler, const Plan& plan, RowSink& next)
      : Stage(next), context_(compiler.context()), kind_(std::get<Join>(plan.node).kind) {
    for (const ColumnId column : compiler.ReadFrom(*plan.inputs[1]))
      right_columns_.push_back(compiler.RegisterOf(column));
    right_ = compiler.Compile(*plan.inputs[1], kind_ == JoinKind::kInner ? next : matches_);
  }

  bool Push() override {
    has_match_ = false;
    const bool goes_on = right_->Run();
    if (kind_ == JoinKind::kInner || (kind_ == JoinKind::kLeft && has_match_)) return goes_on;
    if (has_match_ != (kind_ == JoinKind::kSemi)) return true;
    for (Scalar* column : right_columns_) *column = {};
    context_.NextRow();
    return next_.Push();
  }

 private:
  struct Matches final : RowSink {
    explicit Matches(JoinStage& join) : join(join) {}
    bool Push() override {
      join.has_match_ = true;
      return join.kind_ == JoinKind::kLeft && join.next_.Push();
    }
    JoinStage& join;
  };

  RowContext& context_;
  JoinKind kind_;
  Matches matches_{*this};
  std::vector<Scalar*> right_columns_;
  RowSource* right_ = nullptr;
  bool has_match_ = false;
};

class LimitSource final : public RowSource, private RowSink {
 public:
  LimitSource(RowCompiler& compiler, const Plan& plan, RowSink& next)
      : node_(std::get<Limit>(plan.node)),
        next_(next),
        limit_(compiler.Compile(node_.limit)),
        offset_(compiler.Compile(node_.offset)),
        input_(compiler.Compile(*plan.inputs[0], *this, &demand_)) {}

  bool Run() override {
    remaining_ = Count(limit_, node_.limit, "LIMIT", kAllRows);
    skipped_ = Count(offset_, node_.offset, "OFFSET", 0);
    demand_.wanted = remaining_ + skipped_;
    goes_on_ = true;
    if (remaining_ != 0) input_->Run();
    return goes_on_;
  }

 private:
  static std::size_t Count(const Operand& operand, const ExprPtr& expr, std::string_view clause,
                           std::size_t otherwise) {
    const Scalar count = operand ? operand() : Scalar();
    return count.is_null ? otherwise
                         : RequireRowCount(count.as<std::int64_t>(), clause, expr->span);
  }

  bool Push() override {
    if (skipped_ != 0) return --skipped_, true;
    goes_on_ = next_.Push();
    return goes_on_ && --remaining_ != 0;
  }

  const Limit& node_;
  RowSink& next_;
  Operand limit_;
  Operand offset_;
  RowDemand demand_;
  RowSource* input_;
  std::size_t remaining_ = 0;
  std::size_t skipped_ = 0;
  bool goes_on_ = true;
};

class SortSource final : public RowSource, private RowSink {
 public:
  SortSource(RowCompiler& compiler, const Plan& plan, RowSink& next, RowDemand* demand)
      : context_(compiler.context()),
        keys_(std::get<Sort>(plan.node).keys),
        next_(next),
        demand_(demand != nullptr ? *demand : unlimited_) {
    const auto hold = [&](ColumnId id) {
      columns_.push_back({compiler.RegisterOf(id), compiler.TypeOf(id)});
    };
    for (const SortKey& key : keys_) hold(key.column);
    std::ranges::for_each(compiler.ReadFrom(plan), hold);
    for (const SortKey& key : keys_) compiler.Read(key.column);
    const bool is_over_scan = std::holds_alternative<Scan>(BelowRowByRow(*plan.inputs[0]).node);
    input_ = compiler.Compile(*plan.inputs[0], *this, is_over_scan ? &demand_ : nullptr);
  }

  bool Run() override {
    cells_.clear();
    demand_.held = 0;
    input_->Run();
    order_.resize(demand_.held);
    std::iota(order_.begin(), order_.end(), 0);
    const std::span first(order_.data(), std::min(demand_.wanted, order_.size()));
    std::ranges::partial_sort(order_, order_.begin() + first.size(),
                              [&](std::size_t a, std::size_t b) { return Precedes(a, b); });
    for (const std::size_t row : first) {
      for (std::size_t i = 0; i < columns_.size(); ++i) *columns_[i].cell = CellOf(row, i);
      context_.NextRow();
      if (!next_.Push()) return false;
    }
    return true;
  }

 private:
  struct Held {
    Scalar* cell;
    Type type;
  };

  bool Push() override {
    for (const auto& [cell, type] : columns_) cells_.push_back(Keep(type, *cell, context_.arena));
    ++demand_.held;
    return true;
  }

  Scalar CellOf(std::size_t row, std::size_t column) const {
    return cells_[row * columns_.size() + column];
  }

  bool Precedes(std::size_t a, std::size_t b) const {
    context_.NextRow();
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      const Scalar x = CellOf(a, i);
      const Scalar y = CellOf(b, i);
      if (x.is_null != y.is_null) return x.is_null == keys_[i].nulls_first;
      if (!x.is_null && !AreEqual(columns_[i].type, x, y))
        return IsLess(columns_[i].type, x, y) != keys_[i].descending;
    }
    return a < b;
  }

  RowContext& context_;
  const std::vector<SortKey>& keys_;
  RowSink& next_;
  RowDemand unlimited_ = {std::numeric_limits<std::size_t>::max()};
  RowDemand& demand_;
  std::vector<Held> columns_;  // the keys first
  RowSource* input_ = nullptr;
  Array<Scalar> cells_;
  Array<std::size_t> order_;
};

class UnionSource final : public RowSource {
 public:
  UnionSource(RowCompiler& compiler, const Plan& plan, RowSink& next) {
    const auto& node = std::get<SetOperation>(plan.node);
    for (std::size_t input = 0; input < plan.inputs.size(); ++input) {
      std::vector<Load> loads;
      for (std::size_t i = 0; i < node.columns.size(); ++i) {
        loads.push_back({compiler.RegisterOf(node.columns[i]),
                         {nullptr, compiler.Read(node.input_columns[input][i])}});
      }
      inputs_.push_back(compiler.Compile(*plan.inputs[input],
                                         *compiler.New<ProjectStage>(next, std::move(loads))));
    }
  }

  bool Run() override { return std::ranges::all_of(inputs_, &RowSource::Run); }

 private:
  std::vector<RowSource*> inputs_;
};

}  // namespace

RowSink& RowCompiler::CompileStage(const Plan& plan, RowSink& sink) {
  if (const auto* filter = std::get_if<Filter>(&plan.node)) {
    std::vector<Operand> conjuncts;
    CompileOver(*plan.inputs[0], [&] { conjuncts = CompileAll(Conjuncts(filter->predicate)); });
    return *New<FilterStage>(sink, std::move(conjuncts));
  }
  std::vector<Load> loads;
  CompileOver(*plan.inputs[0], [&] {
    for (const auto& [id, expr] : std::get<Project>(plan.node).columns) {
      if (IsRead(id)) loads.push_back({RegisterOf(id), Compile(*expr)});
    }
  });
  return loads.empty() ? sink : *New<ProjectStage>(sink, std::move(loads));
}

RowSource* RowCompiler::Compile(const Plan& plan, RowSink& sink, RowDemand* demand) {
  const bool is_filter = std::holds_alternative<Filter>(plan.node);
  if (is_filter || std::holds_alternative<Project>(plan.node)) {
    const bool hides_demand = is_filter && !std::holds_alternative<Scan>(BelowRowByRow(plan).node);
    return Compile(*plan.inputs[0], CompileStage(plan, sink), hides_demand ? nullptr : demand);
  }
  if (std::holds_alternative<Scan>(plan.node)) {
    auto* scan = New<RowScan>(*this, plan, sink, demand);
    return scans_.emplace_back(scan);
  }
  if (const auto* values = std::get_if<Values>(&plan.node))
    return New<ValuesSource>(*this, *values, sink);
  if (const auto* range = std::get_if<Range>(&plan.node))
    return New<RangeSource>(*this, *range, sink);
  if (std::holds_alternative<Join>(plan.node))
    return Compile(*plan.inputs[0], *New<JoinStage>(*this, plan, sink));
  if (std::holds_alternative<Limit>(plan.node)) return New<LimitSource>(*this, plan, sink);
  if (std::holds_alternative<Sort>(plan.node)) return New<SortSource>(*this, plan, sink, demand);
  if (std::holds_alternative<Aggregate>(plan.node)) return CompileAggregate(*this, plan, sink);
  return New<UnionSource>(*this, plan, sink);
}

}  // namespace entable::internal
