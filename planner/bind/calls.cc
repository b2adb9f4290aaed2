#include "planner/bind/calls.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <variant>

#include "common/cell.h"
#include "common/strings.h"
#include "planner/bind/choices.h"
#include "planner/bind/expressions.h"
#include "planner/bind/from.h"
#include "planner/bind/functions.h"
#include "planner/bind/precision.h"
#include "planner/bind/rows.h"
#include "planner/bind/types.h"
#include "planner/bind/vectors.h"
#include "planner/bind/windows.h"
#include "planner/make.h"

namespace entable::internal::binder {
namespace {

ExprPtr BindCoalesceCall(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.empty()) RequireArgumentCount(call, 2, span);
  return BindCoalesce(scope, call.arguments, span);
}

ExprPtr BindIfNull(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 2, span);
  return BindCoalesce(scope, call.arguments, span);
}

ExprPtr BindAlive(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 1, span);
  RequireAllowed(scope, Allowed::kStored, "alive()", span);
  ExprPtr entity =
      Expect(scope.binding, BindExpr(scope, *call.arguments[0]), Type::entity, "alive");
  return MakeExpr(ExprKind::kAlive, Type::boolean, {std::move(entity)}, span);
}

ExprPtr BindCurrentTick(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 0, span);
  RequireAllowed(scope, Allowed::kStored, "current_tick()", span);
  return MakeExpr(ExprKind::kCurrentTick, Type::int64, {}, span);
}

ExprPtr BindChecksum(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 0, span);
  RequireAllowed(scope, Allowed::kSubqueries, "checksum()", span);
  Binding& binding = scope.binding;
  BoundQuery query = ScanExternalTable(binding, binding.context().environment.ChecksumTable(),
                                       binding.Place(span));
  return MakeSubquery(ExprKind::kScalarSubquery, Type::int64, std::move(query.plan),
                      query.columns[0].id, binding.Place(span));
}

ExprPtr BindHash(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.empty()) RequireArgumentCount(call, 1, span);
  std::vector<ExprPtr> hashes;
  for (const ExprPtr& arg : BindArguments(scope, call)) {
    for (const ExprPtr& leaf : Leaves(arg)) {
      RequireComparable(leaf->type, "hash", leaf->span);
      hashes.push_back(Apply(scope.binding, "$hash", span, leaf));
    }
  }
  return hashes.size() == 1 ? hashes[0] : Apply(scope.binding, "$mix", span, std::move(hashes));
}

ExprPtr BindIf(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, 3, span);
  const ast::When arm = {call.arguments[0], call.arguments[1]};
  return BindCase(scope, {.arms = {&arm, 1}, .otherwise = call.arguments[2]}, span);
}

ExprPtr BindWrap(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.size() != 3) RequireArgumentCount(call, 2, span);
  std::vector<ExprPtr> args = BindArguments(scope, call);
  if (args.size() == 2) args.insert(args.begin() + 1, MakeConstant(0, Type::int32, span));
  return MakeWrapped(scope, args, span);
}

template <std::size_t kCount, ExprPtr (*kMake)(Scope&, std::span<ExprPtr>, Span)>
ExprPtr BindVectorFunction(Scope& scope, const ast::Call& call, Span span) {
  RequireArgumentCount(call, kCount, span);
  std::array<ExprPtr, kCount> args;
  for (std::size_t i = 0; i < kCount; ++i) args[i] = BindVector(scope, *call.arguments[i]);
  return kMake(scope, args, span);
}

ExprPtr BindDistance(Scope& scope, const ast::Call& call, Span span) {
  if (call.arguments.size() != 3) return BindVectorFunction<2, MakeDistance>(scope, call, span);
  std::array args = {BindVector(scope, *call.arguments[0]), BindVector(scope, *call.arguments[1]),
                     BindValue(scope, *call.arguments[2])};
  return MakeTorusDistance(scope, args, span);
}

struct SpecialForm {
  std::string_view name;
  ExprPtr (*bind)(Scope& scope, const ast::Call& call, Span span);
};

constexpr auto kSpecialForms = std::to_array<SpecialForm>({
    {"alive", BindAlive},
    {"checksum", BindChecksum},
    {"coalesce", BindCoalesceCall},
    {"cross", BindVectorFunction<2, MakeCross>},
    {"current_tick", BindCurrentTick},
    {"distance", BindDistance},
    {"dot", BindVectorFunction<2, MakeDot>},
    {"hash", BindHash},
    {"if", BindIf},
    {"ifnull", BindIfNull},
    {"normalize", BindVectorFunction<1, MakeNormalized>},
    {"wrap", BindWrap},
});

// Other names of aggregates.
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"max_by", "arg_max"},
    {"mean", "avg"},
    {"min_by", "arg_min"},
    {"percentile_cont", "quantile_cont"},
    {"percentile_disc", "quantile_disc"},
});

// What other systems call something, and what to write here.
struct Elsewhere {
  std::string_view name;
  std::string_view hint;
};

constexpr auto kElsewhere = std::to_array<Elsewhere>({
    {"array_agg", "there are no arrays; string_agg joins texts"},
    {"clip", "write clamp(x, low, high)"},
    {"gauss", "write random_normal(mean, sd)"},
    {"generate_series", "generate_series gives a table: SELECT * FROM generate_series(10)"},
    {"iif", "write if(condition, a, b)"},
    {"len", "write length"},
    {"list", "there are no arrays; string_agg joins texts"},
    {"norm", "write length(v)"},
    {"normal", "write random_normal(mean, sd)"},
    {"now", "there are no dates or times; current_tick() counts ticks"},
    {"nvl", "write coalesce"},
    {"rand", "write random()"},
    {"randint", "write random_int(low, high)"},
    {"range", "range gives a table: SELECT * FROM range(10)"},
    {"setseed", "write SET seed = n"},
    {"std", "write stddev"},
    {"uniform", "write random_uniform(low, high)"},
    {"unnest", "there are no arrays; keep the items as rows of a relation"},
    {"var", "write variance"},
});

[[noreturn, gnu::noinline]] void FailUnknownFunction(const Binding& binding,
                                                     const ast::Name& name) {
  if (FindWindowFunction(name.text) != nullptr) {
    Fail(ErrorCode::invalid_statement, Concat(name.text, " is a window function, and needs OVER"),
         name.span, "add OVER (PARTITION BY ... ORDER BY ...)");
  }
  if (SameName(name.text, "rollup") || SameName(name.text, "grouping")) {
    Fail(ErrorCode::unsupported, Concat(name.text, " is not supported here"), name.span,
         "ROLLUP (a, b) is an item of GROUP BY, and a key that it leaves out is NULL");
  }
  std::vector<std::string> names = binding.functions().Names();
  for (const SpecialForm& form : kSpecialForms) names.emplace_back(form.name);
  for (const Function* stored : binding.catalog().functions()) names.push_back(stored->name);
  // Short names are all near one another, so only a slip of one letter in four counts,
  // or a last letter left off.
  const std::string folded = FoldCase(name.text);
  std::erase_if(names, [&](const std::string& each) {
    if (folded.size() > 2 && FoldCase(each).starts_with(folded) && each.size() == folded.size() + 1)
      return false;
    return folded.size() > kMaxLabelBytes || each.size() > kMaxLabelBytes ||
           EditDistance(folded, FoldCase(each)) > folded.size() / 4;
  });
  const auto known = std::ranges::find(kElsewhere, folded, &Elsewhere::name);
  std::string hint =
      known != kElsewhere.end() ? std::string(known->hint) : SuggestName(name.text, names);
  if (hint.empty()) hint = "SELECT * FROM sys.functions lists them all";
  Fail(ErrorCode::unknown_name, Concat("unknown function ", Abbreviate(name.text)), name.span,
       std::move(hint));
}

[[gnu::noinline]] void RequirePlainCall(const ast::Call& call, Span span) {
  if (call.over != nullptr && FindWindowFunction(call.name.text) == nullptr) {
    Fail(ErrorCode::invalid_statement,
         Concat(call.name.text,
                " is neither an aggregate nor a window function, so it takes no OVER"),
         span);
  }
  if (!call.star && !call.distinct && call.filter == nullptr && call.order_by.empty()) return;
  Fail(ErrorCode::invalid_statement,
       Concat(call.name.text,
              " is not an aggregate, so it takes no *, DISTINCT, ORDER BY or FILTER"),
       span);
}

// Any overload of the function, which tells its name and its kind.
[[gnu::noinline]] const Signature& FindFunction(const Binding& binding, const ast::Name& name) {
  const std::string folded = FoldCase(name.text);
  const auto synonym =
      std::ranges::find_if(kSynonyms, [&](const auto& each) { return each.first == folded; });
  const auto& overloads =
      binding.functions().Overloads(synonym != kSynonyms.end() ? synonym->second : folded);
  if (overloads.empty() || name.text[0] == '$') FailUnknownFunction(binding, name);
  return *overloads[0];
}

// The host's function that hides the built-in one of this name; nullptr if there is none.
[[gnu::noinline]] const Signature* FindHidingFunction(const Binding& binding,
                                                      const ast::Name& name) {
  const auto& overloads = binding.functions().Overloads(Concat(kHidingPrefix, FoldCase(name.text)));
  return overloads.empty() ? nullptr : overloads[0];
}

// Whether the type in which a function takes these two numbers could make them equal.
bool MayRoundTogether(const Binding& binding, std::span<const ExprPtr> args) {
  if (args.size() != 2 || !IsNumeric(args[0]->type) || !IsNumeric(args[1]->type) ||
      IsInteger(args[0]->type) == IsInteger(args[1]->type)) {
    return false;
  }
  return !ComparesExactlyAs(StaysFloat(binding, args) ? Type::float32 : Type::float64, *args[0],
                            *args[1]);
}

[[gnu::noinline]] ExprPtr MakeExactNullIf(Binding& binding, std::span<const ExprPtr> args,
                                          Span span) {
  SharedOperands shared(binding);
  const ExprPtr value = shared.Share(args[0]);
  return shared.Wrap(MakeExpr(
      ExprKind::kCase, value->type,
      {Compare(binding, "=", span, value, args[1]), MakeConstant({}, value->type), value}, span));
}

[[gnu::noinline]] ExprPtr BindScalarCall(Scope& scope, const ast::Call& call, std::string_view name,
                                         Span span) {
  std::vector<ExprPtr> args = BindArguments(scope, call);
  if (name == "length" && args.size() == 1 && IsRow(args[0]))
    return MakeLength(scope.binding, args[0], span);
  if (name == "lerp" && args.size() == 3 && std::ranges::any_of(args, IsRow))
    return MakeLerp(scope, args, span);
  RequireSingleValues(scope.binding, args);
  if (name == "concat" || name == "concat_ws") {
    for (ExprPtr& arg : args) arg = Convert(scope.binding, std::move(arg), Type::text);
  }
  if (name == "nullif" && MayRoundTogether(scope.binding, args)) {
    return MakeExactNullIf(scope.binding, args, span);
  }
  ExprPtr bound = Apply(scope.binding, name, span, std::move(args));
  if (bound->function != nullptr && bound->function->is_volatile) {
    RequireAllowed(scope, Allowed::kStored, name, span);
    ++scope.binding.volatile_calls;
  }
  return bound;
}

}  // namespace

void RequireArgumentCount(const ast::Call& call, std::size_t count, Span span) {
  if (call.arguments.size() == count) return;
  Fail(ErrorCode::type_mismatch,
       Concat(call.name.text, " takes ", CountOf(count, "argument"), ", not ",
              call.arguments.size()),
       span);
}

std::vector<ExprPtr> BindArguments(Scope& scope, const ast::Call& call) {
  std::vector<ExprPtr> args;
  args.reserve(call.arguments.size());
  for (const ast::Expr* argument : call.arguments) args.push_back(BindValue(scope, *argument));
  return args;
}

void RequireSingleValues(Binding& binding, std::span<const ExprPtr> args) {
  const auto row = std::ranges::find_if(args, IsRow);
  if (row != args.end()) FailNotSingle(binding, *row);
}

[[gnu::noinline]] ExprPtr BindCall(Scope& scope, const ast::Call& call, Span span) {
  if (const Function* stored = scope.binding.catalog().FindFunction(call.name.text)) {
    RequirePlainCall(call, span);
    return BindStoredCall(scope, *stored, call, span);
  }
  const WindowFunctionName* windowed =
      call.over != nullptr ? FindWindowFunction(call.name.text) : nullptr;
  if (windowed != nullptr) {
    RequirePlainCall(call, span);
    return BindWindowFunction(scope, call, *windowed, span);
  }
  const Signature* hiding = FindHidingFunction(scope.binding, call.name);
  for (const SpecialForm& form : kSpecialForms) {
    if (hiding != nullptr || !SameName(form.name, call.name.text)) continue;
    RequirePlainCall(call, span);
    return form.bind(scope, call, span);
  }
  const Signature& function = hiding != nullptr ? *hiding : FindFunction(scope.binding, call.name);
  if (function.is_aggregate) return BindAggregateCall(scope, call, function.name, span);
  RequirePlainCall(call, span);
  return BindScalarCall(scope, call, function.name, span);
}

}  // namespace entable::internal::binder
