#include "engine/session/save/loaded_sql.h"

#include <optional>

#include "common/exhaustion.h"
#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/session/command.h"
#include "engine/session/session.h"
#include "engine/session/systems/system_sql.h"
#include "parser/parser.h"
#include "planner/bind/binder.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

struct NeedsFile {};

class EnvironmentWithoutFiles final : public SessionEnvironment {
 public:
  using SessionEnvironment::SessionEnvironment;

  std::shared_ptr<const ExternalTable> OpenFile(const FileRequest& /*request*/,
                                                std::vector<std::string>& /*warnings*/) override {
    throw NeedsFile();
  }
};

void ParseComponentSql(const Component& component) {
  for (const Field& field : component.fields) {
    if (!field.default_sql.empty()) ParseExpression(field.default_sql);
  }
  for (const std::string& check : component.checks_sql) ParseExpression(check);
}

void ParseSystemSql(const System& system) {
  if (!system.when_sql.empty()) ParseExpression(system.when_sql);
  for (const std::string& sql : system.body_sql) {
    ScriptReader reader(sql);
    const std::optional<ParsedStatement> statement = reader.Next();
    RequireSound(
        statement && IsPlanned(**statement) && reader.AtEnd() && reader.parameter_names().empty(),
        "expected one query, INSERT, UPDATE or DELETE, without parameters");
  }
}

template <typename Parse>
void RequireParses(std::string_view name, const Parse& parse) {
  try {
    parse();
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    Fail(ErrorCode::bad_file, Concat("the SQL of ", name, " is wrong: ", failure.message));
  }
}

template <typename Bind>
void WarnUnlessBinds(std::string_view name, std::vector<std::string>& warnings, bool bans_files,
                     const Bind& bind) {
  CheckInterrupt();
  try {
    bind();
  } catch (const NeedsFile&) {
    if (bans_files) Fail(ErrorCode::bad_file, Concat(name, " would read a file of the host's"));
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    if (bans_files)
      Fail(ErrorCode::bad_file,
           Concat(name, " cannot be checked for reading files: ", failure.message));
    warnings.push_back(Concat(name, " cannot be used as it is: ", failure.message));
  }
}

}  // namespace

void CheckLoadedSql(const Session& session, const Catalog& loaded,
                    std::vector<std::string>& warnings, bool bans_files) {
  EnvironmentWithoutFiles environment(session);
  const BindContext context{loaded, session.functions(), environment};
  const auto check = [&](std::string_view kind, const auto& thing, auto parse, auto bind) {
    const std::string name = Concat(kind, ' ', thing.name);
    RequireParses(name, [&] { parse(thing); });
    WarnUnlessBinds(name, warnings, bans_files, [&] { bind(context, thing); });
  };
  for (const Component* component : loaded.components()) {
    check("component", *component, ParseComponentSql, RebindComponent);
  }
  for (const Bundle* bundle : loaded.bundles()) {
    check(
        "bundle", *bundle, [](const Bundle& each) { ParsePattern(each.pattern_sql); },
        RebindBundle);
  }
  for (const Function* function : loaded.functions()) {
    check(
        "function", *function, [](const Function& each) { ParseExpression(each.body_sql); },
        RebindFunction);
  }
  for (const View* view : loaded.views()) {
    check("view", *view, [](const View& each) { ParseQuery(each.query_sql); }, RebindView);
  }
  for (const System* system : loaded.systems())
    check("system", *system, ParseSystemSql, BindSystem);
}

}  // namespace entable::internal
