#include "engine/session/command.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "engine/session/session.h"
#include "engine/session/statements/statements.h"
#include "planner/optimize/optimizer.h"

namespace entable::internal {

bool FreesMemory(const ast::Statement& statement) {
  if (const auto* erase = std::get_if<ast::Delete>(&statement.node))
    return erase->with.tables.empty() && erase->returning.empty();
  return std::holds_alternative<ast::Drop>(statement.node) ||
         std::holds_alternative<ast::Set>(statement.node);
}

std::vector<Type> TypesOfValues(std::span<const Value> values) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value& value : values) types.push_back(value.type());
  return types;
}

void Command::Validate(Session& session) {
  if (!IsPlanned(*parsed_)) return;
  if (!parameter_names_.empty()) {
    BindStatement(session.Binding(), parsed_, *parsed_);
  } else if (FindPlan(session, {}) == nullptr) {
    std::unique_ptr<Compiled> compiled = Compile(session, {});
    Keep(session, {}, compiled);
  }
}

[[gnu::flatten]] ResultPtr Command::Run(Session& session, std::span<const Value> parameters) {
  session.ShedCachesIfShort();
  const Overdraft overdraft = session.store().OverdraftToFree(frees_memory_);
  Compiled* compiled = IsPlanned(*parsed_) ? FindPlan(session, parameters) : nullptr;
  if (compiled == nullptr) return RunAfresh(session, parameters);
  ++session.plans().counts.hits;
  return compiled->RunCached(session, parameters);
}

[[gnu::noinline]] ResultPtr Command::RunAfresh(Session& session,
                                               std::span<const Value> parameters) {
  if (!IsPlanned(*parsed_))
    return Execute({session, parsed_, parameters, parameter_names_}, *parsed_);
  ++session.plans().counts.misses;
  std::vector<Type> types = TypesOfValues(parameters);
  std::unique_ptr<Compiled> compiled = Compile(session, types);
  Compiled& fresh = *compiled;
  Keep(session, std::move(types), compiled);
  return compiled == nullptr ? fresh.RunCached(session, parameters)
                             : fresh.Run(session, parameters);
}

Compiled* Command::FindPlan(const Session& session, std::span<const Value> parameters) {
  if (basis_ != session.plan_basis()) {
    variants_.clear();
    basis_ = session.plan_basis();
  }
  for (auto variant = variants_.end(); variant != variants_.begin();) {
    --variant;
    if (!std::ranges::equal(variant->parameter_types, parameters, {}, {}, &Value::type)) continue;
    Compiled& compiled = *variant->compiled;
    if (!compiled.timeline_use().Holds(session.timeline())) {
      variant = variants_.erase(variant);
    } else if (AssumedSizesHold(compiled.plan(), session.state())) {
      std::rotate(variant, variant + 1, variants_.end());
      return &compiled;
    } else {
      compiled.DropOperators();
    }
  }
  return nullptr;
}

std::unique_ptr<Compiled> Command::Compile(Session& session, std::span<const Type> types) const {
  return std::make_unique<Compiled>(session,
                                    BindStatement(session.Binding(types), parsed_, *parsed_));
}

void Command::Keep(const Session& session, std::vector<Type> types,
                   std::unique_ptr<Compiled>& compiled) {
  if (compiled->plan().single_use || !session.tuning().keep_plans) return;
  if (variants_.size() == kMostPlansOfStatement) variants_.erase(variants_.begin());
  variants_.push_back({std::move(types), std::move(compiled)});
}

std::size_t Command::match_count() const {
  std::size_t count = 0;
  for (const Variant& variant : variants_) count += variant.compiled->matches().size();
  return count;
}

std::size_t Command::match_bytes() const {
  std::size_t total = 0;
  for (const Variant& variant : variants_) total += variant.compiled->matches().bytes();
  return total;
}

}  // namespace entable::internal
