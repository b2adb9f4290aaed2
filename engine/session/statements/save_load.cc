// SAVE, LOAD and IMPORT WORLD.
#include "engine/session/save/save_load.h"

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
  auto result = std::make_shared<ResultData>();
  result->warnings = At(load.path->span, [&] { return LoadFromFile(request.session, path); });
  return result;
}

ResultPtr Execute(const Request& request, const ast::ImportWorld& import) {
  const std::string path = request.FilePath(*import.path);
  return At(import.path->span, [&] { return MergeFromFile(request.session, path); });
}

}  // namespace entable::internal
