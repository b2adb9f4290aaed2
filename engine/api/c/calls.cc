// The calls of entable_c.h. Having C linkage, they are the global functions that it declares.
#include <memory>
#include <span>
#include <utility>

#include "engine/api/arrow/owned.h"
#include "engine/api/c/handles.h"
#include "engine/api/c/status.h"
#include "engine/api/c/values.h"
#include "engine/api/world_access.h"
#include "engine/exec/cache/result_data.h"
#include "engine/session/session.h"
#include "entable/arrow.h"

namespace entable::internal {
namespace {

// Runs `call`, and gives its result a handle if the caller wants one. What can fail of that comes
// first, so that a statement which has happened is not reported as failed.
template <typename Call>
entable_status GiveResult(entable_result** output, const char* sql, Call call) {
  if (output == nullptr) return StatusOf([&] { call().value(); }, sql);
  *output = nullptr;
  const entable_status status = StatusOf(
      [&] {
        const auto held = std::make_shared<CResult>();
        *output = Handles<CResult>::Add(held);
        held->result = call().value();
      },
      sql);
  if (status != ENTABLE_OK) Handles<CResult>::Remove(std::exchange(*output, nullptr));
  return status;
}

template <typename Make>
entable_status GiveWorld(entable_world** world, Make make) {
  return StatusOf([&] {
    *NotNull(world, "world") = nullptr;
    *world = Handles<CWorld>::Add(std::make_shared<CWorld>(make()));
  });
}

template <typename Make>
entable_status GiveBytes(entable_result** result, Make make) {
  return StatusOf([&] {
    *NotNull(result, "result") = nullptr;
    SavedWorld saved = make();
    const auto data = std::make_shared<ResultData>();
    data->warnings = std::move(saved.warnings);
    *result = Handles<CResult>::Add(
        std::make_shared<CResult>(CResult{ResultAccess::Wrap(data), std::move(saved.bytes)}));
  });
}

entable_status TakeBytes(decltype(&World::load) take, entable_world* world, const void* bytes,
                         std::size_t size, entable_result** result) {
  return GiveResult(result, nullptr, [&]() -> Result<QueryResult> {
    if (size != 0) NotNull(bytes, "bytes");
    const auto data = std::make_shared<ResultData>();
    data->warnings =
        (WorldTurn(world).world().*take)({static_cast<const char*>(bytes), size}).value();
    return ResultAccess::Wrap(data);
  });
}

QueryResult ResultBehind(const entable_result* handle) {
  return Handles<CResult>::Get(handle)->result;
}

void CheckIndex(std::string_view what, std::size_t index, std::size_t count) {
  if (index < count) return;
  Fail(ErrorCode::misuse, Concat("there is no ", what, ' ', index, ": the result has ", count));
}

}  // namespace

extern "C" {

const char* entable_version() { return ENTABLE_VERSION; }

entable_status entable_open(uint32_t flags, entable_world** world) {
  const entable_limits none = {};
  return entable_open_limited(flags, &none, world);
}

entable_status entable_open_limited(uint32_t flags, const entable_limits* limits,
                                    entable_world** world) {
  return GiveWorld(world, [&] {
    if ((flags & ~uint32_t{ENTABLE_ALLOW_FILES | ENTABLE_READ_ONLY}) != 0) {
      Fail(ErrorCode::invalid_argument, Concat("the flags ", flags, " hold an unknown one"));
    }
    return World({.allow_files = (flags & ENTABLE_ALLOW_FILES) != 0,
                  .read_only = (flags & ENTABLE_READ_ONLY) != 0,
                  .memory_limit = NotNull(limits, "limits")->memory_limit,
                  .timeout_ms = limits->timeout_ms,
                  .threads = limits->threads,
                  .allow_jit = !limits->forbid_jit});
  });
}

entable_status entable_fork(entable_world* world, entable_world** copy) {
  return GiveWorld(copy, [&] { return WorldTurn(world).world().fork(); });
}

entable_status entable_snapshot(entable_world* world, entable_world** copy) {
  return GiveWorld(copy, [&] { return WorldTurn(world).world().snapshot(); });
}

void entable_close(entable_world* world) { Handles<CWorld>::Remove(world); }

entable_status entable_query(entable_world* world, const char* sql, const entable_value* values,
                             size_t count, entable_result** result) {
  return GiveResult(result, sql, [&] {
    const std::vector<Value> given = ValuesFromC(values, count);
    return WorldTurn(world).world().query(NotNull(sql, "sql"), std::span<const Value>(given));
  });
}

entable_status entable_query_named(entable_world* world, const char* sql, const char* const* names,
                                   const entable_value* values, size_t count,
                                   entable_result** result) {
  return GiveResult(result, sql, [&] {
    std::vector<Value> given = ValuesFromC(values, count);
    NamedValues named;
    for (std::size_t i = 0; i < count; ++i) {
      const char* name = NotNull(NotNull(names, "names")[i], "names[i]");
      if (!named.emplace(name, std::move(given[i])).second) {
        Fail(ErrorCode::invalid_argument, Concat("parameter :", name, " is given twice"));
      }
    }
    return WorldTurn(world).world().query(NotNull(sql, "sql"), named);
  });
}

entable_status entable_in_transaction(entable_world* world, bool* answer) {
  return StatusOf([&] {
    const WorldTurn turn(world);
    *NotNull(answer, "answer") = WorldAccess::SessionOf(turn.world()).transactions().active();
  });
}

entable_status entable_cancel(entable_world* world) {
  return StatusOf([&] { Handles<CWorld>::Get(world)->world.cancel(); });
}

entable_status entable_prepare(entable_world* world, const char* sql,
                               entable_statement** statement) {
  return StatusOf(
      [&] {
        *NotNull(statement, "statement") = nullptr;
        Statement prepared = WorldTurn(world).world().prepare(NotNull(sql, "sql")).value();
        *statement = Handles<CStatement>::Add(
            std::make_shared<CStatement>(CStatement{world, sql, std::move(prepared)}));
      },
      sql);
}

entable_status entable_run(entable_statement* statement, const entable_value* values, size_t count,
                           entable_result** result) {
  SetIfWanted(result, nullptr);
  std::shared_ptr<CStatement> held;
  const entable_status found = StatusOf([&] { held = Handles<CStatement>::Get(statement); });
  if (found != ENTABLE_OK) return found;
  return GiveResult(result, held->sql.c_str(), [&] {
    const std::vector<Value> given = ValuesFromC(values, count);
    const WorldTurn turn(held->world);
    return held->statement.run(std::span<const Value>(given));
  });
}

void entable_statement_free(entable_statement* statement) {
  Handles<CStatement>::Remove(statement);
}

entable_status entable_result_size(const entable_result* result, size_t* rows, size_t* columns) {
  return StatusOf([&] {
    const QueryResult table = ResultBehind(result);
    SetIfWanted(rows, table.row_count());
    SetIfWanted(columns, table.columns().size());
  });
}

entable_status entable_result_column(const entable_result* result, size_t column, const char** name,
                                     entable_type* type) {
  return StatusOf([&] {
    const QueryResult table = ResultBehind(result);
    CheckIndex("column", column, table.columns().size());
    SetIfWanted(name, table.columns()[column].name.c_str());
    SetIfWanted(type, static_cast<entable_type>(table.columns()[column].type));
  });
}

entable_status entable_result_value(const entable_result* result, size_t row, size_t column,
                                    entable_value* value) {
  return StatusOf([&] {
    const QueryResult table = ResultBehind(result);
    CheckIndex("row", row, table.row_count());
    CheckIndex("column", column, table.columns().size());
    *NotNull(value, "value") =
        CellToC(ResultAccess::DataOf(table)->rows.columns[column].view(), row);
  });
}

entable_status entable_result_changed(const entable_result* result, uint64_t* changed) {
  return StatusOf([&] { *NotNull(changed, "changed") = ResultBehind(result).changed(); });
}

entable_status entable_result_warning(const entable_result* result, size_t index,
                                      const char** warning) {
  return StatusOf([&] {
    const QueryResult table = ResultBehind(result);
    *NotNull(warning, "warning") =
        index < table.warnings().size() ? table.warnings()[index].c_str() : nullptr;
  });
}

entable_status entable_result_keep(const entable_result* result, entable_result** kept) {
  return StatusOf([&] {
    *NotNull(kept, "kept") = nullptr;
    *kept = Handles<CResult>::Add(Handles<CResult>::Get(result));
  });
}

void entable_result_free(entable_result* result) { Handles<CResult>::Remove(result); }

entable_status entable_save(entable_world* world, entable_result** result) {
  return GiveBytes(result, [&] { return WorldTurn(world).world().save().value(); });
}

entable_status entable_diff(entable_world* world, entable_world* earlier, entable_result** result) {
  return GiveBytes(result, [&] {
    const WorldTurn turn(world);
    const auto other = earlier != world ? std::make_unique<WorldTurn>(earlier) : nullptr;
    return SavedWorld{turn.world().diff((other != nullptr ? *other : turn).world()).value()};
  });
}

entable_status entable_checksum(entable_world* world, int64_t* checksum) {
  return StatusOf(
      [&] { *NotNull(checksum, "checksum") = WorldTurn(world).world().checksum().value(); });
}

entable_status entable_result_bytes(const entable_result* result, const void** bytes,
                                    size_t* size) {
  return StatusOf([&] {
    const std::shared_ptr<CResult> held = Handles<CResult>::Get(result);
    SetIfWanted(bytes, held->bytes.data());
    SetIfWanted(size, held->bytes.size());
  });
}

entable_status entable_load(entable_world* world, const void* bytes, size_t size,
                            entable_result** result) {
  return TakeBytes(&World::load, world, bytes, size, result);
}

entable_status entable_apply(entable_world* world, const void* patch, size_t size,
                             entable_result** result) {
  return TakeBytes(&World::apply, world, patch, size, result);
}

entable_status entable_merge(entable_world* world, const void* bytes, size_t size,
                             entable_result** result) {
  return GiveResult(result, nullptr, [&] {
    if (size != 0) NotNull(bytes, "bytes");
    return WorldTurn(world).world().merge({static_cast<const char*>(bytes), size});
  });
}

entable_status entable_to_arrow(const entable_result* result, ArrowArrayStream* stream) {
  SetIfWanted(stream, ArrowArrayStream{});
  return StatusOf([&] { to_arrow(ResultBehind(result), stream).value(); });
}

entable_status entable_create_from_arrow(entable_world* world, const char* component,
                                         ArrowArrayStream* stream, entable_result** result) {
  ArrowOwned<ArrowArrayStream> owned(stream);
  return GiveResult(result, nullptr, [&] {
    return create_from_arrow(WorldTurn(world).world(), NotNull(component, "component"),
                             owned.get());
  });
}

entable_status entable_insert_from_arrow(entable_world* world, const char* pattern,
                                         ArrowArrayStream* stream, entable_result** result) {
  ArrowOwned<ArrowArrayStream> owned(stream);
  return GiveResult(result, pattern, [&] {
    return insert_from_arrow(WorldTurn(world).world(), NotNull(pattern, "pattern"), owned.get());
  });
}

entable_status entable_update_from_arrow(entable_world* world, const char* pattern,
                                         ArrowArrayStream* stream, entable_result** result) {
  ArrowOwned<ArrowArrayStream> owned(stream);
  return GiveResult(result, pattern, [&] {
    return update_from_arrow(WorldTurn(world).world(), NotNull(pattern, "pattern"), owned.get());
  });
}

}  // extern "C"

}  // namespace entable::internal
