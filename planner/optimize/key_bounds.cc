#include "planner/optimize/key_bounds.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string_view>
#include <utility>

#include "planner/make.h"
#include "planner/mixed_comparison.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

constexpr std::int32_t kLeastInt = std::numeric_limits<std::int32_t>::min();
constexpr std::int32_t kGreatestInt = std::numeric_limits<std::int32_t>::max();

bool WidensInt(const Expr& expr) {
  return IsCall(expr, "cast") && expr.type == Type::int64 && expr.args[0]->type == Type::int32;
}

// A float whose key equals that of an integer equals that key too, though not the reverse.
bool IsKeyOfFloat(const Expr& expr) {
  return IsCall(expr, kEqualityKey) && expr.args[0]->type == expr.type;
}

// A BIGINT that is known to be an INT, as one; else nullptr.
ExprPtr AsExactInt(const Expr& value) {
  if (WidensInt(value)) return value.args[0];
  if (value.kind != ExprKind::kConstant || value.value.is_null()) return nullptr;
  const auto wide = value.value.as<std::int64_t>();
  if (!std::in_range<std::int32_t>(wide)) return nullptr;
  return MakeConstant(static_cast<std::int32_t>(wide), Type::int32, value.span);
}

class KeyBoundsReader {
 public:
  KeyBoundsReader(const FunctionSignatures& functions, const FilteredScan& target)
      : functions_(functions), target_(target) {}

  std::optional<KeyBounds> Read(const Expr& predicate) const {
    switch (predicate.kind) {
      case ExprKind::kCall:
        return ReadComparison(predicate);
      case ExprKind::kInList:
        return ReadList(predicate);
      case ExprKind::kOr:
        return ReadEither(predicate);
      case ExprKind::kAnd:
        return ReadBetween(predicate);
      default:
        return std::nullopt;
    }
  }

 private:
  const ScanColumn* KeyColumn(const Expr& operand) const {
    const Expr& key = WidensInt(operand) || IsKeyOfFloat(operand) ? *operand.args[0] : operand;
    return key.kind == ExprKind::kColumn ? target_.Find(key.column) : nullptr;
  }

  bool IsFixed(const Expr& value) const {
    if (value.kind == ExprKind::kConstant || value.kind == ExprKind::kParameter) return true;
    const auto is_scanned = [this](ColumnId id) { return target_.Find(id) != nullptr; };
    return std::ranges::none_of(ColumnsRead(value), is_scanned) && IsHarmless(value) &&
           !HasSubquery(value);
  }

  // A BIGINT as an INT, which is `too_low` or `too_high` if it does not fit.
  ExprPtr Narrow(const ExprPtr& value, Value too_low, Value too_high) const {
    const auto beyond = [&](std::string_view comparison, std::int64_t limit) {
      return MakeOperator(functions_, comparison, {value, MakeConstant(limit, Type::int64)});
    };
    return MakeExpr(ExprKind::kCase, Type::int32,
                    {beyond("<", kLeastInt), MakeConstant(std::move(too_low), Type::int32),
                     beyond(">", kGreatestInt), MakeConstant(std::move(too_high), Type::int32),
                     MakeCall(functions_.Cast(Type::int64, Type::int32), {value})});
  }

  // Adds the interval for `key` `comparison` `value`, where the first letter says which it is.
  void AddInterval(const Expr& key, char comparison, bool inclusive, ExprPtr value,
                   KeyBounds& bounds) const {
    if (WidensInt(key)) {
      if (ExprPtr exact = AsExactInt(*value)) {
        value = std::move(exact);
      } else {
        value = Narrow(value, comparison == '>' ? Value(kLeastInt) : Value(),
                       comparison == '<' ? Value(kGreatestInt) : Value());
        bounds.exact = bounds.exact && inclusive;
        inclusive = true;
      }
    }
    if (IsKeyOfFloat(key)) bounds.exact = false;
    KeyInterval& interval = bounds.intervals.emplace_back();
    if (comparison == '=') {
      interval.equal = std::move(value);
    } else if (comparison == '>') {
      interval.lower = std::move(value);
      interval.lower_inclusive = inclusive;
    } else {
      interval.upper = std::move(value);
      interval.upper_inclusive = inclusive;
    }
  }

  std::optional<KeyBounds> ReadComparison(const Expr& call) const {
    const std::string_view name = call.function->name;
    if (name != "=" && name != "<" && name != "<=" && name != ">" && name != ">=") {
      return std::nullopt;
    }
    const bool key_first = KeyColumn(*call.args[0]) != nullptr;
    const Expr& key = *call.args[key_first ? 0 : 1];
    const ExprPtr& value = call.args[key_first ? 1 : 0];
    KeyBounds bounds{KeyColumn(key)};
    if (bounds.column == nullptr || value->type != key.type || !IsFixed(*value)) {
      return std::nullopt;
    }
    char comparison = name[0];
    if (!key_first && comparison != '=') comparison = comparison == '<' ? '>' : '<';
    AddInterval(key, comparison, name.back() == '=', value, bounds);
    return bounds;
  }

  std::optional<KeyBounds> ReadList(const Expr& list) const {
    const Expr& key = *list.args[0];
    KeyBounds bounds{KeyColumn(key)};
    if (bounds.column == nullptr || list.args.size() == 1) return std::nullopt;
    for (auto item = list.args.begin() + 1; item != list.args.end(); ++item) {
      if (!IsFixed(**item)) return std::nullopt;
      AddInterval(key, '=', true, *item, bounds);
    }
    return bounds;
  }

  std::optional<KeyBounds> ReadEither(const Expr& either) const {
    KeyBounds bounds;
    for (const ExprPtr& arg : either.args) {
      std::optional<KeyBounds> arm = Read(*arg);
      if (!arm || (bounds.column != nullptr && bounds.column != arm->column)) return std::nullopt;
      bounds.column = arm->column;
      bounds.exact = bounds.exact && arm->exact;
      std::ranges::move(arm->intervals, std::back_inserter(bounds.intervals));
    }
    return bounds;
  }

  std::optional<KeyBounds> ReadBetween(const Expr& both) const {
    if (both.args.size() != 2) return std::nullopt;
    std::optional<KeyBounds> first = Read(*both.args[0]);
    const std::optional<KeyBounds> second = first ? Read(*both.args[1]) : std::nullopt;
    if (!first || !second || first->column != second->column || first->intervals.size() != 1 ||
        second->intervals.size() != 1 ||
        !CloseInterval(first->intervals[0], second->intervals[0])) {
      return std::nullopt;
    }
    first->exact = first->exact && second->exact;
    return first;
  }

  const FunctionSignatures& functions_;
  const FilteredScan& target_;
};

}  // namespace

std::optional<KeyBounds> FindKeyBounds(const FunctionSignatures& functions,
                                       const FilteredScan& target, const Expr& predicate) {
  return KeyBoundsReader(functions, target).Read(predicate);
}

bool CloseInterval(KeyInterval& interval, const KeyInterval& other) {
  if (interval.equal || other.equal || (interval.lower && other.lower) ||
      (interval.upper && other.upper)) {
    return false;
  }
  if (other.lower) {
    interval.lower = other.lower;
    interval.lower_inclusive = other.lower_inclusive;
  } else {
    interval.upper = other.upper;
    interval.upper_inclusive = other.upper_inclusive;
  }
  return true;
}

}  // namespace entable::internal
