// SAVE, LOAD, RECORD and IMPORT WORLD.
#include "engine/session/save/save_load.h"

#include "engine/session/changes/recorder.h"
#include "engine/session/session.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {

ResultPtr Execute(const Request& request, const ast::Save& save) {
  const std::string path = request.FilePath(*save.path);
  auto result = std::make_shared<ResultData>();
  result->warnings = At(save.path->span, [&] { return SaveToFile(request.session, path); });
  return result;
}

ResultPtr Execute(const Request& request, const ast::Load& load) {
  const std::string path = request.FilePath(*load.path);
  std::optional<std::int64_t> tick;
  if (load.tick != nullptr) {
    const Value value = request.Evaluate(*load.tick, Type::int64);
    if (value.is_null()) Fail(ErrorCode::invalid_argument, "the tick is NULL", load.tick->span);
    tick = value.as<std::int64_t>();
  }
  auto result = std::make_shared<ResultData>();
  result->warnings = At(load.path->span, [&] { return LoadFromFile(request.session, path, tick); });
  return result;
}

ResultPtr Execute(const Request& request, const ast::Record& record) {
  Session& session = request.session;
  if (record.path == nullptr) {
    session.Record(nullptr);
    return nullptr;
  }
  const std::string path = request.FilePath(*record.path);
  if (session.transactions().active())
    Fail(ErrorCode::transaction, "a recording cannot start inside a transaction");
  auto result = std::make_shared<ResultData>();
  WarnOfUnsaved(session.state(), result->warnings);
  At(record.path->span, [&] { session.Record(std::make_shared<Recorder>(session, path)); });
  return result;
}

ResultPtr Execute(const Request& request, const ast::ImportWorld& import) {
  const std::string path = request.FilePath(*import.path);
  return At(import.path->span, [&] { return MergeFromFile(request.session, path); });
}

}  // namespace entable::internal
