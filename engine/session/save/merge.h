// IMPORT WORLD: adds the entities of a saved world to the open one, whose schema has the last word.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_MERGE_H_
#define ENTABLE_ENGINE_SESSION_SAVE_MERGE_H_

#include <string>
#include <vector>

#include "engine/exec/cache/result_data.h"
#include "storage/state/state.h"

namespace entable::internal {

class Session;

// Happens wholly or not at all. Gives `saved` and `entity` for each entity, and after `warnings`
// one for each thing that is left out. REQUIRES: `saved` has the page size of the open world.
ResultPtr MergeWorld(Session& session, const State& saved, std::vector<std::string> warnings);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_MERGE_H_
