// The nodes whose later arguments see only the rows that the earlier ones leave undecided.
#include <cstring>
#include <utility>

#include "engine/exec/expr/node.h"
#include "engine/functions/simd.h"

namespace entable::internal {
namespace {

const Bool* OrAllRows(const Bool* wanted) {
  return wanted == nullptr ? BoolVector(true).cells<Bool>() : wanted;
}

// out = among AND (`value` is true).
void KeepTrue(const Bool* among, const Vector& value, Bool* out, std::size_t count) {
  AndMasks(among, value.cells<Bool>(), out, count);
  if (value.nulls != nullptr) AndNotMasks(out, value.nulls, out, count);
}

class BranchingNode : public ExprNode {
 public:
  BranchingNode(Type type, NodeList args) : ExprNode(type, std::move(args)) {}

 protected:
  void Begin(std::size_t count, const Bool* wanted) {
    out_.Reset(count);
    scratch_.resize(count);
    undecided_.clear();
    undecided_.append({OrAllRows(wanted), count});
  }

  // Gives the rows of `mask` their value.
  void Take(const Bool* mask, const Vector& value, std::size_t count) {
    Blend(mask, value.data, out_.data(), out_.data(), CellBytes(out_.type()), count);
    if (value.nulls != nullptr) Blend(mask, value.nulls, out_.nulls(), out_.nulls(), 1, count);
  }

  void ZeroCells(std::size_t count) { std::memset(out_.data(), 0, count * CellBytes(out_.type())); }

  Array<Bool> undecided_;
  Array<Bool> scratch_;
};

class AllTrueNode final : public ExprNode {
 public:
  explicit AllTrueNode(NodeList args) : ExprNode(Type::boolean, std::move(args)) {}

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    const Bool* kept = wanted;
    for (const NodePtr& arg : args_) {
      if (arg->needs_selection && kept != nullptr && CountTrue(kept, count) == 0) break;
      const Vector value = arg->Evaluate(frame, kept);
      if (kept == nullptr && value.nulls == nullptr) {
        kept = value.cells<Bool>();
        continue;
      }
      out_.Resize(count);
      KeepTrue(OrAllRows(kept), value, out_.cells<Bool>(), count);
      kept = out_.cells<Bool>();
    }
    return {kept, nullptr, Type::boolean};
  }
};

class AndOrNode final : public BranchingNode {
 public:
  AndOrNode(bool is_and, NodeList args)
      : BranchingNode(Type::boolean, std::move(args)), is_and_(is_and) {}

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    Begin(count, wanted);
    Bool* undecided = undecided_.data();
    Bool* nulls = nullptr;
    for (const NodePtr& arg : args_) {
      if (arg->needs_selection && CountTrue(undecided, count) == 0) break;
      const Vector value = arg->Evaluate(frame, undecided);
      const Bool* cells = value.cells<Bool>();
      if (value.nulls != nullptr) {
        nulls = out_.nulls();
        OrMasks(nulls, value.nulls, nulls, count);
        // A NULL decides nothing, so it counts as true for AND and as false for OR.
        (is_and_ ? OrMasks : AndNotMasks)(cells, value.nulls, scratch_.data(), count);
        cells = scratch_.data();
      }
      (is_and_ ? AndMasks : AndNotMasks)(undecided, cells, undecided, count);
    }
    if (nulls != nullptr) AndMasks(nulls, undecided, nulls, count);
    if (is_and_) return {undecided, nulls, Type::boolean};
    AndNotMasks(OrAllRows(nullptr), undecided, out_.cells<Bool>(), count);
    return out_.view();
  }

 private:
  bool is_and_;
};

class CaseNode final : public BranchingNode {
 public:
  using BranchingNode::BranchingNode;

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    Begin(count, wanted);
    ZeroCells(count);
    Bool* undecided = undecided_.data();
    Bool* chosen = scratch_.data();
    for (std::size_t arm = 0; arm + 1 < args_.size(); arm += 2) {
      KeepTrue(undecided, args_[arm]->Evaluate(frame, undecided), chosen, count);
      if (CountTrue(chosen, count) == 0) continue;
      Take(chosen, args_[arm + 1]->Evaluate(frame, chosen), count);
      AndNotMasks(undecided, chosen, undecided, count);
      if (CountTrue(undecided, count) == 0) return out_.view();
    }
    Take(undecided, args_.back()->Evaluate(frame, undecided), count);
    return out_.view();
  }
};

class CoalesceNode final : public BranchingNode {
 public:
  using BranchingNode::BranchingNode;

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    Vector value = args_[0]->Evaluate(frame, wanted);
    if (value.nulls == nullptr) return value;
    Begin(count, wanted);
    std::memcpy(out_.data(), value.data, count * CellBytes(out_.type()));
    Bool* undecided = undecided_.data();
    for (std::size_t next = 1; value.nulls != nullptr; ++next) {
      AndMasks(undecided, value.nulls, undecided, count);
      if (CountTrue(undecided, count) == 0) break;
      if (next == args_.size()) return {out_.data(), undecided, out_.type()};
      value = args_[next]->Evaluate(frame, undecided);
      Take(undecided, {value.data, nullptr, value.type}, count);
    }
    return out_.view();
  }
};

}  // namespace

NodePtr MakeAllTrueNode(NodeList args) { return std::make_unique<AllTrueNode>(std::move(args)); }

NodePtr MakeAndOrNode(bool is_and, NodeList args) {
  return std::make_unique<AndOrNode>(is_and, std::move(args));
}

NodePtr MakeCaseNode(Type type, NodeList args) {
  return std::make_unique<CaseNode>(type, std::move(args));
}

NodePtr MakeCoalesceNode(Type type, NodeList args) {
  return std::make_unique<CoalesceNode>(type, std::move(args));
}

}  // namespace entable::internal
