// An Arrow stream into a world, planned as CREATE COMPONENT ... AS and COPY ... FROM are.
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "common/strings.h"
#include "engine/api/arrow/stream_reader.h"
#include "engine/api/guard.h"
#include "engine/api/world_access.h"
#include "engine/session/compiled.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "entable/arrow.h"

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

ResultPtr InsertFromStream(Session& session, std::string_view text, ArrowStreamReader& reader) {
  const Parsed<ast::Pattern> pattern = ParsePattern(text);
  const ast::Expr no_path{};
  ast::CopyFrom copy{.target = *pattern, .path = &no_path};
  const std::vector<CopyTarget> all = CopyTargets(session.Binding(), copy);
  std::vector<ast::FieldName> fields;
  for (const ArrowColumnDecoder& column : reader.columns()) {
    fields.push_back(FieldNamedBy(column.name(), all));
  }
  copy.fields = fields;
  const std::vector<CopyTarget> listed = CopyTargets(session.Binding(), copy);
  std::vector<std::size_t> feeds;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    reader.columns()[i].Expect(listed[i].type);
    feeds.push_back(i);
  }
  const auto table = ReadUnderOneSchema(session, reader);
  // The binder wants a statement only for its text, which is the pattern's.
  const ParsedStatement statement({}, nullptr, text, 0);
  return Compiled(session, BindCopyFrom(session.Binding(), statement, copy, table, feeds))
      .Run(session, {});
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

}  // namespace entable
