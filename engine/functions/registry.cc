#include "engine/functions/registry.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "common/strings.h"
#include "engine/functions/builtins.h"
#include "planner/window_functions.h"

namespace entable::internal {
namespace {

bool IsHiddenFunction(std::string_view name) { return name == "cast" || name.starts_with('$'); }

bool IsOperatorName(std::string_view name) {
  return name == "not" || name == "like" || name == "ilike" || name.starts_with("is ") ||
         name.find_first_of("+-*/%|<=>&~") == 0;
}

std::string SignatureText(const Signature& function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size() + 1);
  for (const Type type : function.parameters) parameters.emplace_back(to_string(type));
  if (function.variadic) parameters.emplace_back("...");
  if (function.is_aggregate && parameters.empty()) parameters.emplace_back("*");
  return Concat(function.name, "(", JoinStrings(parameters, ", "), ") -> ",
                to_string(function.result));
}

void AddSpecialForms(FunctionRegistry& registry) {
  registry.AddSpecialForm("coalesce", "coalesce(any, ...) -> any",
                          "The first argument that is not NULL; later ones are not evaluated.");
  registry.AddSpecialForm("ifnull", "ifnull(any, any) -> any", "coalesce of two arguments.");
  registry.AddSpecialForm("alive", "alive(ENTITY) -> BOOL", "Whether the entity exists now.");
  registry.AddSpecialForm("checksum", "checksum() -> BIGINT",
                          "A hash of all entities, components, values and links.");
  registry.AddSpecialForm("current_tick", "current_tick() -> BIGINT",
                          "The number of finished ticks.");
  registry.AddSpecialForm("distance", "distance(point, point) -> FLOAT or DOUBLE",
                          "The distance between two vectors.");
  registry.AddSpecialForm("dot", "dot(vector, vector) -> number", "The dot product.");
  registry.AddSpecialForm("cross", "cross(vector, vector) -> vector",
                          "The cross product; of two numbers each, its one number.");
  registry.AddSpecialForm("normalize", "normalize(vector) -> vector",
                          "The same direction with length 1. Zero stays zero.");
  registry.AddSpecialForm("hash", "hash(any, ...) -> BIGINT",
                          "64 mixed bits, the same on every platform and in every release.");
  registry.AddSpecialForm("if", "if(BOOL, any, any) -> any", "A CASE with one WHEN and an ELSE.");
  registry.AddSpecialForm("wrap", "wrap(x, [low,] high) -> number or vector",
                          "x brought into the range from low, or 0, up to high, as on a ring.");
  constexpr std::string_view kAggregate = "aggregate";
  registry.AddSpecialForm("mean", "mean(number) -> DOUBLE", "avg.", kAggregate);
  registry.AddSpecialForm("min_by", "min_by(any, key) -> any", "arg_min.", kAggregate);
  registry.AddSpecialForm("max_by", "max_by(any, key) -> any", "arg_max.", kAggregate);
  registry.AddSpecialForm("percentile_cont", "percentile_cont(DOUBLE) -> DOUBLE",
                          "quantile_cont of the value in WITHIN GROUP (ORDER BY value).",
                          kAggregate);
  registry.AddSpecialForm("percentile_disc", "percentile_disc(DOUBLE) -> any",
                          "quantile_disc of the value in WITHIN GROUP (ORDER BY value).",
                          kAggregate);
  for (const WindowFunctionName& function : kWindowFunctions)
    registry.AddSpecialForm(function.name, function.signature, function.help, "window");
}

std::unique_ptr<FunctionRegistry> MakeBuiltins() {
  auto registry = std::make_unique<FunctionRegistry>();
  for (const auto add :
       {AddArithmetic, AddComparisons, AddCasts, AddMixedComparisons, AddRandomDraws,
        AddJsonFunctions, AddMathematics, AddTextFunctions, AddLike, AddFoldingAggregates,
        AddPickingAggregates, AddOrderStatistics, AddStringAggregate, AddBitFunctions,
        AddEnumFunctions, AddBlobFunctions, AddTryCasts, AddSpecialForms}) {
    add(*registry);
  }
  return registry;
}

}  // namespace

const FunctionRegistry& FunctionRegistry::Builtin() {
  // Never destroyed, so that a host's static World may still use it at exit.
  static const FunctionRegistry* const builtins = MakeBuiltins().release();
  return *builtins;
}

const std::vector<const Signature*>& FunctionRegistry::Overloads(std::string_view name) const {
  static constinit const std::vector<const Signature*> none;
  for (const FunctionRegistry* layer = this; layer != nullptr; layer = layer->base_) {
    const auto found = layer->entries_.find(name);
    if (found != layer->entries_.end()) return found->second.overloads;
  }
  return none;
}

const Signature* FunctionRegistry::Cast(Type from, Type to) const {
  if (base_ != nullptr) return base_->Cast(from, to);
  return casts_[static_cast<std::size_t>(from)][static_cast<std::size_t>(to)];
}

std::vector<std::string> FunctionRegistry::Names() const {
  std::vector<std::string> names;
  for (const auto& [name, entry] : VisibleEntries()) {
    if (!IsOperatorName(name)) names.emplace_back(name);
  }
  return names;
}

std::vector<FunctionListing> FunctionRegistry::List() const {
  std::vector<FunctionListing> rows;
  for (const auto& [name, entry] : VisibleEntries()) {
    const char* kind = IsOperatorName(name) ? "operator" : "scalar";
    if (!entry->special_signature.empty()) {
      rows.push_back({std::string(name), std::string(entry->special_kind), entry->special_signature,
                      entry->help});
    }
    for (const Signature* function : entry->overloads) {
      rows.push_back({std::string(name), function->is_aggregate ? "aggregate" : kind,
                      SignatureText(*function), entry->help});
    }
  }
  return rows;
}

void FunctionRegistry::Add(ScalarFunction function, std::string_view help) {
  Index(scalars_.emplace_back(std::move(function)), help);
}

void FunctionRegistry::Add(AggregateFunction function, std::string_view help) {
  function.is_aggregate = true;
  Index(aggregates_.emplace_back(std::move(function)), help);
}

void FunctionRegistry::AddSpecialForm(std::string_view name, std::string_view signature,
                                      std::string_view help, std::string_view kind) {
  entries_.emplace(name, Entry{{}, std::string(signature), std::string(help), kind});
}

void FunctionRegistry::Index(Signature& function, std::string_view help) {
  auto& [name, entry] = *entries_.try_emplace(std::string(function.name)).first;
  function.name = name;
  if (name == "cast" && base_ == nullptr) {
    casts_[static_cast<std::size_t>(function.parameters[0])]
          [static_cast<std::size_t>(function.result)] = &function;
  }
  if (entry.help.empty()) entry.help = help;
  // Type lists the numbers narrowest first.
  const auto place =
      std::ranges::upper_bound(entry.overloads, function.parameters, {}, &Signature::parameters);
  entry.overloads.insert(place, &function);
}

std::map<std::string_view, const FunctionRegistry::Entry*> FunctionRegistry::VisibleEntries()
    const {
  std::map<std::string_view, const Entry*> visible;
  for (const FunctionRegistry* layer = this; layer != nullptr; layer = layer->base_) {
    for (const auto& [name, entry] : layer->entries_) {
      if (!IsHiddenFunction(name)) visible.emplace(name, &entry);
    }
  }
  return visible;
}

const ScalarFunction* BuiltinComparison(std::string_view name, Type type) {
  for (const Signature* overload : FunctionRegistry::Builtin().Overloads(name)) {
    if (overload->parameters[0] == type) return static_cast<const ScalarFunction*>(overload);
  }
  return nullptr;
}

}  // namespace entable::internal
