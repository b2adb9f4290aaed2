// The content of a saved world, which docs/saving.md describes.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_
#define ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_

#include <cstddef>
#include <string>
#include <vector>

#include "common/failure.h"
#include "engine/session/save/blocks.h"
#include "storage/state/state.h"

namespace entable::internal {

struct WorldContent {
  State state;
  // How many ticks are to be kept.
  std::size_t history = 0;
  // Those that a recording gives, oldest first.
  std::vector<State> ticks;
};

void WriteWorld(BlockWriter& out, const State& state, std::size_t history);
// Of what that leaves out.
void WarnOfUnsaved(const State& state, std::vector<std::string>& warnings);
// The first thing in a saved world.
std::size_t ReadHistory(BlockReader& in);
// The result is to replace `open`: it takes that one's page size, and the functions of those of its
// C++ systems that the content names.
WorldContent ReadWorld(BlockReader& in, const State& open, std::vector<std::string>& warnings);

// Whatever the catalogue or the store refuses is a fault of what was read.
bool IsFaultOfContent(const Failure& failure);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_WORLD_FORMAT_H_
