// Saving a session's world, replacing it and adding to it, to and from a file or memory.
//
// Each call returns its warnings, and can be cancelled. A load builds the new world beside the open
// one, which it leaves as it was if anything fails. Time and memory are linear in the world.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_SAVE_LOAD_H_
#define ENTABLE_ENGINE_SESSION_SAVE_SAVE_LOAD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/exec/cache/result_data.h"

namespace entable::internal {

class Session;
class State;

std::vector<std::string> SaveToFile(const Session& session, const std::string& path);
// Appends to `bytes`.
std::vector<std::string> SaveToMemory(const Session& session, std::string& bytes);

std::vector<std::string> LoadFromFile(Session& session, const std::string& path,
                                      std::optional<std::int64_t> tick);
std::vector<std::string> LoadFromMemory(Session& session, std::string_view bytes,
                                        std::optional<std::int64_t> tick);

// The patch that leads from `earlier` to the session's world. These two cost what changed.
std::string MakePatch(Session& session, const State& earlier);
std::vector<std::string> ApplyPatch(Session& session, std::string_view patch);

// These give what MergeWorld does.
ResultPtr MergeFromFile(Session& session, const std::string& path);
ResultPtr MergeFromMemory(Session& session, std::string_view bytes);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_SAVE_LOAD_H_
