#include "engine/session/extensions.h"

#include <algorithm>

#include "common/strings.h"
#include "engine/exec/host/attached_table.h"
#include "engine/exec/host/host_function.h"
#include "entable/function.h"

namespace entable::internal {
namespace {

bool IsPlainFunctionName(std::string_view folded) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_plain = [&](char c) { return (c >= 'a' && c <= 'z') || c == '_' || is_digit(c); };
  return !folded.empty() && !is_digit(folded[0]) && std::ranges::all_of(folded, is_plain);
}

}  // namespace

const FunctionRegistry& Extensions::functions() const {
  if (!functions_) return FunctionRegistry::Builtin();
  if (registry_ == nullptr) {
    auto registry = std::make_shared<FunctionRegistry>(&FunctionRegistry::Builtin());
    for (const auto& [overload, function] : *functions_) {
      registry->Add(function->Describe(), function->help);
    }
    registry_ = std::move(registry);
  }
  return *registry_;
}

void Extensions::AddFunction(HostFunction function) {
  function.name = FoldCase(function.name);
  if (!IsPlainFunctionName(function.name)) {
    Fail(ErrorCode::invalid_argument,
         "a function's name is ASCII letters, digits and _, and does not start with a digit");
  }
  if (FindInvalidUtf8(function.help) != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, Concat("the help of ", function.name, " is not valid UTF-8"));
  }
  if (function.callable == nullptr) Fail(ErrorCode::misuse, "the function has been moved from");
  if (FunctionRegistry::Builtin().Has(function.name)) function.name.insert(0, kHidingPrefix);

  const Overload overload(function.name, function.callable->parameters);
  auto added = std::make_shared<const HostFunction>(std::move(function));
  // The function that this replaces goes last, since its destructor is the host's code.
  functions_.Mutable()[overload].swap(added);
  registry_ = nullptr;
  ++version_;
}

std::shared_ptr<const ExternalTable> Extensions::FindTable(std::string_view name) const {
  if (tables_.empty()) return nullptr;
  const auto found = tables_.find(FoldCase(name));
  return found == tables_.end() ? nullptr : found->second;
}

void Extensions::Attach(const std::shared_ptr<AttachedTable>& table) {
  const std::string name = table->name();
  if (!tables_.try_emplace(FoldCase(name), table).second) {
    Fail(ErrorCode::duplicate_name, Concat(Abbreviate(name), " is attached already"), {},
         "detach it first");
  }
  ++version_;
}

void Extensions::Detach(std::string_view name) {
  const auto detached = tables_.extract(FoldCase(name));
  if (detached.empty()) {
    std::vector<std::string> names;
    for (const auto& [folded, table] : tables_) names.push_back(table->name());
    Fail(ErrorCode::unknown_name, Concat("no table is attached as ", Abbreviate(name)), {},
         SuggestName(name, names));
  }
  ++version_;
  detached.mapped()->Close();
}

Extensions Extensions::Fork() const {
  Extensions fork;
  fork.functions_ = functions_;
  fork.registry_ = registry_;
  return fork;
}

}  // namespace entable::internal
