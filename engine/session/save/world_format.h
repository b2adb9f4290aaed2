// The content of a saved world, which docs/saving.md describes.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_
#define ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_

#include <cstddef>
#include <string>
#include <vector>

#include "engine/session/save/blocks.h"
#include "storage/state/state.h"

namespace entable::internal {

struct WorldContent {
  State state;
  // How many ticks are to be kept.
  std::size_t history = 0;
};

// Both add to `warnings` what they leave out.
void WriteWorld(BlockWriter& out, const WorldContent& content, std::vector<std::string>& warnings);
// The result is to replace `open`: it takes that one's page size, and the functions of those of its
// C++ systems that the content names.
WorldContent ReadWorld(BlockReader& in, const State& open, std::vector<std::string>& warnings);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_
