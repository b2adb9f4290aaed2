// What SET changes and sys.settings shows. Settings are not part of a transaction, apart from the
// seed and the history, which are kept in the world.
#ifndef ENTABLE_ENGINE_SESSION_SETTINGS_H_
#define ENTABLE_ENGINE_SESSION_SETTINGS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/exec/execution.h"
#include "entable/value.h"
#include "entable/world.h"

namespace entable::internal {

class Session;

struct Settings {
  std::int64_t threads = 1;
  std::int64_t timeout_ms = 0;
  bool result_cache = true;
  bool optimizer = true;
  bool jit = true;
  SpatialStrategy spatial_join = SpatialStrategy::kAuto;
};

struct SettingInfo {
  std::string_view name;
  std::string_view help;
  std::string (*get)(const Session& session);
  // Nothing is DEFAULT.
  void (*set)(Session& session, const std::optional<Value>& value);
};

// What `threads` starts as.
std::int64_t UsualThreads(const Options& options);

// By name.
std::span<const SettingInfo> AllSettings();

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SETTINGS_H_
