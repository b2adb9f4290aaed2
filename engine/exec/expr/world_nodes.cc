// The nodes that read the world beyond their own row.
#include <algorithm>
#include <utility>
#include <vector>

#include "engine/exec/expr/followed_rows.h"
#include "engine/exec/expr/node.h"
#include "engine/functions/simd.h"
#include "storage/state/state.h"

namespace entable::internal {

class ResolvedReferences {
 public:
  ResolvedReferences(ComponentId component, NodePtr ids, const Execution& execution)
      : component_(component), ids_(std::move(ids)), execution_(execution) {}

  bool needs_selection() const { return ids_->needs_selection; }
  // Says that the field will be read. Returns its number for Read.
  std::size_t AddField(std::uint32_t position, Type type) {
    const std::size_t number = std::ranges::find(positions_, position) - positions_.begin();
    if (number == positions_.size()) {
      positions_.push_back(position);
      fields_.emplace_back(type);
    }
    return number;
  }

  void Resolve(const Frame& frame, const Bool* wanted) {
    if (serial_ == frame.serial) return;
    const Vector ids = ids_->Evaluate(frame, wanted);
    const std::span cells(ids.cells<Entity>(), frame.size);
    packed_ = ReadPacked(cells, ids.nulls);
    if (!packed_) execution_.state->Locate(cells, component_, locations_, ids.nulls);
    serial_ = frame.serial;
  }
  // These are about the batch that was resolved last. `out` is for Read to use if it needs to.
  Vector Read(std::size_t field, ColumnBuffer& out) {
    if (!packed_) return locations_.Gather(positions_[field], out);
    const Bool* missing = any_missing_ ? missing_.data() : nullptr;
    const auto [cells, nulls] = outputs_[field];
    return {cells, nulls != nullptr ? nulls : missing, out.type()};
  }
  bool all_found() const { return packed_ ? !any_missing_ : locations_.all_found(); }
  bool found(std::size_t row) const { return packed_ ? missing_[row] == 0 : locations_.found(row); }

 private:
  bool ReadPacked(std::span<const Entity> ids, const Bool* id_nulls) {
    if (execution_.followed == nullptr) return false;
    if (shared_ == nullptr) shared_ = &execution_.followed->Of(component_, positions_);
    const PackedRows* rows = shared_->Packed(execution_, ids.size());
    if (rows == nullptr) return false;
    outputs_.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      fields_[i].Reset(ids.size());
      outputs_.push_back(
          {fields_[i].data(), rows->may_have_nulls(i) ? fields_[i].nulls() : nullptr});
    }
    missing_.resize(ids.size());
    any_missing_ = rows->Gather(ids, outputs_, missing_.data()) || id_nulls != nullptr;
    if (id_nulls != nullptr) OrMasks(missing_.data(), id_nulls, missing_.data(), ids.size());
    for (const auto [cells, nulls] : outputs_) {
      if (any_missing_ && nulls != nullptr) OrMasks(nulls, missing_.data(), nulls, ids.size());
    }
    return true;
  }

  ComponentId component_;
  NodePtr ids_;
  const Execution& execution_;
  std::vector<std::uint32_t> positions_;
  FollowedFields* shared_ = nullptr;

  std::uint64_t serial_ = 0;
  // The batch is either located, or read whole from packed rows.
  bool packed_ = false;
  Locations locations_;
  std::vector<ColumnBuffer> fields_;
  std::vector<PackedRows::Output> outputs_;
  Array<Bool> missing_;
  bool any_missing_ = false;
};

namespace {

class FollowNode final : public ExprNode {
 public:
  FollowNode(const Expr& expr, std::shared_ptr<ResolvedReferences> references)
      : ExprNode(expr.type),
        field_(references->AddField(expr.field.position, expr.type)),
        references_(std::move(references)) {
    needs_selection = references_->needs_selection();
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    references_->Resolve(frame, wanted);
    return references_->Read(field_, out_);
  }

 private:
  std::size_t field_;
  std::shared_ptr<ResolvedReferences> references_;
};

// An entity that was found to have a component is alive, so only the others are looked up.
class AliveOrFoundNode final : public ExprNode {
 public:
  AliveOrFoundNode(NodeList args, std::shared_ptr<ResolvedReferences> references,
                   const Execution& execution)
      : ExprNode(Type::boolean, std::move(args)),
        references_(std::move(references)),
        execution_(execution) {}

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    references_->Resolve(frame, wanted);
    if (references_->all_found()) return BoolVector(true);
    const Vector ids = args_[0]->Evaluate(frame, wanted);
    out_.Reset(frame.size);
    for (std::size_t row = 0; row < frame.size; ++row) {
      out_.cells<Bool>()[row] =
          references_->found(row) || execution_.state->Alive(ids.cells<Entity>()[row]) ? 1 : 0;
    }
    return {out_.data(), ids.nulls, Type::boolean};
  }

 private:
  std::shared_ptr<ResolvedReferences> references_;
  const Execution& execution_;
};

class MembershipNode final : public ExprNode {
 public:
  MembershipNode(const Expr& expr, NodeList args, const Execution& execution)
      : ExprNode(Type::boolean, std::move(args)), expr_(expr), execution_(execution) {}

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const Vector value = args_[0]->Evaluate(frame, wanted);
    const std::span ids(value.cells<Entity>(), frame.size);
    const State& state = *execution_.state;
    const ComponentId component = expr_.field.component;
    out_.Reset(frame.size);
    if (expr_.kind == ExprKind::kAlive) {
      state.Alive(ids, out_.cells<Bool>());
    } else if (state.catalog().component(component).kind == ComponentKind::kRelation) {
      state.HasLink(component, ids, out_.cells<Bool>());
    } else {
      state.Has(ids, component, out_.cells<Bool>());
    }
    return {out_.data(), value.nulls, Type::boolean};
  }

 private:
  const Expr& expr_;
  const Execution& execution_;
};

class SingletonNode final : public ExprNode {
 public:
  SingletonNode(const Expr& expr, const Execution& execution)
      : ExprNode(expr.type), field_(expr.field), execution_(execution) {}

  Vector Evaluate(const Frame& /*frame*/, const Bool* /*wanted*/) override {
    const Table& table = execution_.state->table(field_.component);
    return table.column(kFirstFieldColumn + field_.position).PageVector(0);
  }

 private:
  FieldId field_;
  const Execution& execution_;
};

class CurrentTickNode final : public ExprNode {
 public:
  explicit CurrentTickNode(const Execution& execution)
      : ExprNode(Type::int64), execution_(execution) {}

  Vector Evaluate(const Frame& /*frame*/, const Bool* /*wanted*/) override {
    tick_ = execution_.state->counters().tick;
    return {&tick_, nullptr, Type::int64};
  }

 private:
  const Execution& execution_;
  std::int64_t tick_ = 0;
};

}  // namespace

std::shared_ptr<ResolvedReferences> MakeResolvedReferences(ComponentId component, NodePtr ids,
                                                           const Execution& execution) {
  return std::make_shared<ResolvedReferences>(component, std::move(ids), execution);
}

NodePtr MakeFollowNode(const Expr& expr, std::shared_ptr<ResolvedReferences> references) {
  return std::make_unique<FollowNode>(expr, std::move(references));
}

NodePtr MakeAliveNode(NodeList args, std::shared_ptr<ResolvedReferences> references,
                      const Execution& execution) {
  return std::make_unique<AliveOrFoundNode>(std::move(args), std::move(references), execution);
}

NodePtr MakeMembershipNode(const Expr& expr, NodeList args, const Execution& execution) {
  return std::make_unique<MembershipNode>(expr, std::move(args), execution);
}

NodePtr MakeSingletonNode(const Expr& expr, const Execution& execution) {
  return std::make_unique<SingletonNode>(expr, execution);
}

NodePtr MakeCurrentTickNode(const Execution& execution) {
  return std::make_unique<CurrentTickNode>(execution);
}

}  // namespace entable::internal
