// Subqueries in expressions. One runs once for each distinct row of the columns that it reads from
// the enclosing query, so once in all if there are none, and its answers are remembered.
#include <array>
#include <numeric>
#include <utility>

#include "common/failure.h"
#include "engine/exec/expr/node.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operator.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

// Past this many answers, or members of IN sets, all are forgotten.
constexpr std::size_t kMostRemembered = std::size_t{1} << 22;

// A subquery can tell -0 from 0, so floats are remembered by their bits.
Type TypeOfBits(Type type) {
  return type == Type::float32 ? Type::int32 : type == Type::float64 ? Type::int64 : type;
}

std::vector<Type> TypesOfBits(std::vector<Type> types) {
  for (Type& type : types) type = TypeOfBits(type);
  return types;
}

// An answer is a row of `answers_`: the value, or for EXISTS and IN whether there was a row. For IN
// it is NULL if a member was, and the members are in `members_` under the answer's number.
class SubqueryNode final : public ExprNode {
 public:
  SubqueryNode(const Expr& expr, std::vector<ColumnId> correlated, NodeList args,
               Freshness freshness, const Scope& scope)
      : ExprNode(expr.type, std::move(args)),
        expr_(expr),
        freshness_(std::move(freshness)),
        remembers_(correlated.empty() || !IsVolatile(*expr.subquery)),
        outer_values_(correlated.size()),
        outer_bits_(correlated.size()),
        questions_(TypesOfBits(scope.execution().TypesOf(correlated))),
        scope_(scope, std::move(correlated)),
        plan_(BuildOperator(*expr.subquery, scope_)),
        answers_(expr.type),
        members_(MemberTypes()) {
    needs_selection = true;
  }

  Vector Evaluate(const Frame& frame, const Bool* wanted) override {
    const std::size_t count = frame.size;
    for (std::size_t i = 0; i < outer_values_.size(); ++i) {
      outer_bits_[i] = outer_values_[i] = args_[i]->Evaluate(frame, wanted);
      outer_bits_[i].type = TypeOfBits(outer_values_[i].type);
    }
    if (is_in()) needles_ = args_.back()->Evaluate(frame, wanted);
    const std::span<const std::uint32_t> questions = NumberQuestions(count);

    rows_.assign(count, kNoRow);
    if (is_in()) out_.Reset(count);
    std::size_t resolved = 0;
    for (std::size_t row = 0; row < count; ++row) {
      if (wanted != nullptr && wanted[row] == 0) continue;
      if (answer_of_[questions[row]] == kNoRow) {
        if (members_.size() > kMostRemembered) {
          FindNeedles(std::exchange(resolved, row), row);
          ForgetAnswers();
        }
        answer_of_[questions[row]] = Ask(row);
      }
      rows_[row] = answer_of_[questions[row]];
    }
    if (is_in()) {
      FindNeedles(resolved, count);
    } else {
      out_.GatherOrNull(answers_.view(), rows_);
    }
    freshness_.MarkFresh();
    const bool has_nulls = answers_.view().nulls != nullptr || is_in();
    return {out_.data(), has_nulls ? out_.view().nulls : nullptr, out_.type()};
  }

 private:
  bool is_in() const { return expr_.kind == ExprKind::kInSubquery; }

  std::vector<Type> MemberTypes() const {
    if (!is_in()) return {};
    if (outer_values_.empty()) return {expr_.args[0]->type};
    return {expr_.args[0]->type, Type::int32};
  }

  std::span<const std::uint32_t> NumberQuestions(std::size_t count) {
    if (freshness_.stale() || !remembers_ || questions_.size() > kMostRemembered) {
      questions_.Clear();
      answer_of_.clear();
      ForgetAnswers();
    }
    const std::span<std::uint32_t> questions = questions_.FindOrAdd({count, outer_bits_}, lookup_);
    if (!remembers_) std::iota(questions.begin(), questions.end(), 0);
    answer_of_.resize(remembers_ ? questions_.size() : count, kNoRow);
    return questions;
  }

  void ForgetAnswers() {
    answer_of_.assign(answer_of_.size(), kNoRow);
    answers_.Clear();
    members_.Clear();
  }

  std::uint32_t Ask(std::size_t row) {
    const auto answer = static_cast<std::uint32_t>(answers_.size());
    scope_.Bind(outer_values_, row);
    try {
      if (expr_.kind == ExprKind::kScalarSubquery) {
        AskForValue(row);
      } else if (is_in()) {
        AskForMembers(answer);
      } else {
        answers_.Append(BoolVector(!Drain(*plan_, [](const Batch&) { return false; })), 1);
      }
    } catch (Failure& failure) {
      if (failure.row.has_value()) failure.row = row;
      throw;
    }
    scope_.execution().held_bytes += sizeof(Text);
    return answer;
  }

  void AskForValue(std::size_t row) {
    bool found = false;
    Drain(*plan_, [&](const Batch& batch) {
      if (std::exchange(found, true) || batch.size > 1) FailSeveralRows(expr_.span, row);
      answers_.Append(batch.columns[0], 1);
      return true;
    });
    if (!found) answers_.AppendNulls(1);
  }

  void AskForMembers(std::uint32_t answer) {
    bool any = false;
    bool any_null = false;
    Drain(*plan_, [&](const Batch& batch) {
      const Vector& values = batch.columns[0];
      any = true;
      any_null = any_null || (values.nulls != nullptr &&
                              std::count(values.nulls, values.nulls + batch.size, 1) > 0);
      owners_.assign(batch.size, answer);
      members_.FindOrAdd(MemberKeys(values, owners_.data(), batch.size), member_lookup_);
      scope_.execution().held_bytes += batch.size * sizeof(Text);
      return true;
    });
    if (outer_values_.empty()) members_.Seal();
    answers_.Append(any_null ? NullVector(Type::boolean) : BoolVector(any), 1);
  }

  Batch MemberKeys(const Vector& values, const std::uint32_t* owners, std::size_t count) {
    member_keys_ = {values, Vector{owners, nullptr, Type::int32}};
    return {count, std::span(member_keys_).first(members_.keys().columns.size())};
  }

  void FindNeedles(std::size_t begin, std::size_t end) {
    const std::span<const std::uint32_t> found =
        members_.Find(MemberKeys(needles_.From(begin), &rows_[begin], end - begin), member_lookup_);
    const Vector answers = answers_.view();
    for (std::size_t row = begin; row < end; ++row) {
      const std::uint32_t answer = rows_[row];
      const bool is_member = found[row - begin] != kNoRow && !needles_.is_null(row);
      out_.cells<Bool>()[row] = is_member ? 1 : 0;
      if (answer == kNoRow || is_member) continue;
      if (answers.is_null(answer) ||
          (needles_.is_null(row) && answers.cells<Bool>()[answer] != 0)) {
        out_.nulls()[row] = 1;
      }
    }
  }

  const Expr& expr_;
  Freshness freshness_;
  bool remembers_;
  std::vector<Vector> outer_values_;
  std::vector<Vector> outer_bits_;
  GroupTable questions_;
  Scope scope_;
  OperatorPtr plan_;
  GroupTable::Lookup lookup_;
  Array<std::uint32_t> answer_of_;  // by question
  ColumnBuffer answers_;
  Array<std::uint32_t> rows_;  // the answer of each row of the batch

  Vector needles_;
  GroupTable members_;
  GroupTable::Lookup member_lookup_;
  Array<std::uint32_t> owners_;
  std::array<Vector, 2> member_keys_;
};

}  // namespace

void FailSeveralRows(Span span, std::optional<std::size_t> row) {
  Failure failure(ErrorCode::cardinality, "a subquery used as a value gave more than one row", span,
                  "use an aggregate, or ORDER BY with LIMIT 1");
  failure.row = row;
  throw failure;
}

NodePtr MakeSubqueryNode(const Expr& expr, std::vector<ColumnId> correlated, NodeList args,
                         Freshness freshness, const Scope& scope) {
  return std::make_unique<SubqueryNode>(expr, std::move(correlated), std::move(args),
                                        std::move(freshness), scope);
}

}  // namespace entable::internal
