// An Arrow stream into a world, planned as CREATE COMPONENT ... AS, COPY and UPDATE ... FROM are.
#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"
#include "common/strings.h"
#include "engine/api/arrow/stream_reader.h"
#include "engine/api/guard.h"
#include "engine/api/world_access.h"
#include "engine/session/compiled.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "entable/arrow.h"
#include "entable/syntax.h"

namespace entable {
namespace internal {
namespace {

// The stream's callbacks are the host's code, and may have used the world.
std::shared_ptr<const ExternalTable> ReadUnderOneSchema(const Session& session,
                                                        ArrowStreamReader& reader) {
  const std::uint64_t version = session.catalog().version();
  std::shared_ptr<const ExternalTable> table = reader.ReadAll();
  if (session.catalog().version() != version) {
    Fail(ErrorCode::misuse, "the schema changed while the Arrow stream was being read");
  }
  return table;
}

ResultPtr CreateFromStream(Session& session, std::string_view name, ArrowStreamReader& reader) {
  session.RequireNoCallback();
  if (name.empty() || FindInvalidUtf8(name) != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument, "the component's name is empty or not valid UTF-8");
  }
  ClaimName(session, {name}, false);
  Component component = OutlineComponent(session, name, ComponentKind::kComponent);
  for (const ArrowColumnDecoder& column : reader.columns()) {
    CheckFieldName(component, {column.name()});
    component.fields.push_back(
        {column.name(), column.type() == Type::null ? Type::text : column.type()});
  }
  const auto table = ReadUnderOneSchema(session, reader);
  return Atomically(session.store(), [&] {
    const ComponentId id = session.store().CreateComponent(std::move(component));
    return Compiled(session, BindTableInsert(session.Binding(), id, table, {})).Run(session, {});
  });
}

// "Position.x" is a field of Position, unless some field has that whole name.
ast::FieldName FieldNamedBy(std::string_view column, std::span<const CopyTarget> targets) {
  const std::size_t dot = column.find('.');
  const auto is_whole = [&](const CopyTarget& target) { return SameName(target.field, column); };
  if (dot == std::string_view::npos || dot == 0 || std::ranges::any_of(targets, is_whole)) {
    return {.field = {column}};
  }
  return {.qualifier = {column.substr(0, dot)}, .field = {column.substr(dot + 1)}};
}

// The columns of a stream, as the fields of a pattern that they name.
class NamedFields {
 public:
  NamedFields(Session& session, std::string_view pattern, ArrowStreamReader& reader)
      : pattern_(ParsePattern(pattern)), copy_{.target = *pattern_, .path = &no_path_} {
    const std::vector<CopyTarget> all = CopyTargets(session.Binding(), copy_);
    for (const ArrowColumnDecoder& column : reader.columns())
      fields_.push_back(FieldNamedBy(column.name(), all));
    copy_.fields = fields_;
    targets_ = CopyTargets(session.Binding(), copy_);
    targets_.resize(fields_.size());
    for (std::size_t i = 0; i < fields_.size(); ++i) reader.columns()[i].Expect(targets_[i].type);
  }

  const ast::CopyFrom& copy() const { return copy_; }
  const std::vector<CopyTarget>& targets() const { return targets_; }

 private:
  Parsed<ast::Pattern> pattern_;
  const ast::Expr no_path_{};
  ast::CopyFrom copy_;
  std::vector<ast::FieldName> fields_;
  std::vector<CopyTarget> targets_;
};

ResultPtr InsertFromStream(Session& session, std::string_view text, ArrowStreamReader& reader) {
  const NamedFields fields(session, text, reader);
  std::vector<std::size_t> feeds(fields.targets().size());
  std::iota(feeds.begin(), feeds.end(), 0);
  const auto table = ReadUnderOneSchema(session, reader);
  // The binder wants a statement only for its text, which is the pattern's.
  const ParsedStatement statement({}, nullptr, text, 0);
  return Compiled(session, BindCopyFrom(session.Binding(), statement, fields.copy(), table, feeds))
      .Run(session, {});
}

constexpr std::string_view kGivenRows = "the given rows";

class EnvironmentWithRows final : public SessionEnvironment {
 public:
  EnvironmentWithRows(const Session& session, std::shared_ptr<const ExternalTable> rows)
      : SessionEnvironment(session), rows_(std::move(rows)) {}

  std::shared_ptr<const ExternalTable> FindAttached(std::string_view name) const override {
    return name == kGivenRows ? rows_ : nullptr;
  }

 private:
  std::shared_ptr<const ExternalTable> rows_;
};

ResultPtr UpdateFromStream(Session& session, std::string_view text, ArrowStreamReader& reader) {
  const NamedFields fields(session, text, reader);
  std::string entity;
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < fields.targets().size(); ++i) {
    const CopyTarget& target = fields.targets()[i];
    const std::string column = Concat("given.", Quote(reader.columns()[i].name(), '"'));
    if (target.component.empty()) {
      entity = column;
    } else {
      assignments.push_back(
          Concat(quote_name(target.component), '.', quote_name(target.field), " = ", column));
    }
  }
  if (entity.empty() || assignments.empty())
    Fail(ErrorCode::invalid_argument, "an update needs a column named entity, and one for a field");
  EnvironmentWithRows environment(session, ReadUnderOneSchema(session, reader));
  const std::string sql =
      Concat("UPDATE ", text, "\nAS target SET ", absl::StrJoin(assignments, ", "), " FROM ",
             Quote(kGivenRows, '"'), " AS given WHERE target.entity = ", entity);
  try {
    const ParsedStatement statement = ScriptReader(sql).Next().value();
    const BindContext context{session.catalog(), session.functions(), environment};
    return Compiled(session, BindStatement(context, statement, *statement)).Run(session, {});
  } catch (Failure& failure) {
    failure.span = {};
    throw;
  }
}

template <typename Import>
Result<QueryResult> ImportStream(World& world, std::string_view target, ArrowArrayStream* source,
                                 Import import) {
  ArrowOwned<ArrowArrayStream> stream(source);
  // An empty query begins a call from the host, and fails for a world that has been moved from.
  if (Result<QueryResult> begun = world.query(""); !begun) return begun;
  Session& session = WorldAccess::SessionOf(world);
  return Guard(&session, target, [&] {
    session.RequireWritable();
    session.StartClock();
    const absl::Cleanup notify = [&] { session.subscriptions().Notify(); };
    ArrowStreamReader reader(stream);
    return ResultAccess::Wrap(import(session, target, reader));
  });
}

}  // namespace
}  // namespace internal

Result<QueryResult> create_from_arrow(World& world, std::string_view component,
                                      ArrowArrayStream* stream) {
  return internal::ImportStream(world, component, stream, internal::CreateFromStream);
}

Result<QueryResult> insert_from_arrow(World& world, std::string_view pattern,
                                      ArrowArrayStream* stream) {
  return internal::ImportStream(world, pattern, stream, internal::InsertFromStream);
}

Result<QueryResult> update_from_arrow(World& world, std::string_view pattern,
                                      ArrowArrayStream* stream) {
  return internal::ImportStream(world, pattern, stream, internal::UpdateFromStream);
}

}  // namespace entable
