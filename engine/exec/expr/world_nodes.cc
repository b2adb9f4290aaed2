// The nodes that read the world beyond their own row.
#include <utility>

#include "engine/exec/expr/node.h"
#include "storage/state.h"

namespace entable::internal {

class ResolvedReferences {
 public:
  ResolvedReferences(ComponentId component, NodePtr ids, const Execution& execution)
      : component_(component), ids_(std::move(ids)), execution_(execution) {}

  bool choosy() const { return ids_->choosy; }

  const Locations& Resolve(const Frame& frame, const Bool* wanted) {
    if (serial_ != frame.serial) {
      const Vector ids = ids_->Evaluate(frame, wanted);
      execution_.state->Locate({ids.cells<Entity>(), frame.size}, component_, locations_,
                               ids.nulls);
      serial_ = frame.serial;
    }
    return locations_;
  }

 private:
  ComponentId component_;
  NodePtr ids_;
  const Execution& execution_;
  std::uint64_t serial_ = 0;
  Locations locations_;
};

namespace {

class FollowNode final : public ExprNode {
 public:
  FollowNode(const Expr& expr, std::shared_ptr<ResolvedReferences> references)
      : ExprNode(expr.type), position_(expr.field.position), references_(std::move(references)) {
    choosy = references_->choosy();
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    return references_->Resolve(frame, wanted).Gather(position_, out_);
  }

 private:
  std::uint32_t position_;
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
    const Locations& locations = references_->Resolve(frame, wanted);
    if (locations.all_found()) return BoolVector(true);
    const Vector ids = args_[0]->Evaluate(frame, wanted);
    out_.Reset(frame.size);
    for (std::size_t row = 0; row < frame.size; ++row) {
      out_.cells<Bool>()[row] =
          locations.found(row) || execution_.state->Alive(ids.cells<Entity>()[row]) ? 1 : 0;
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
