// The ways of setting up a world in which every test must give the same answers.
#ifndef ENTABLE_TESTS_SUPPORT_MODES_H_
#define ENTABLE_TESTS_SUPPORT_MODES_H_

#include <array>
#include <string_view>

#include "engine/api/world_access.h"
#include "entable/world.h"

namespace entable::test {

struct Mode {
  std::string_view name;
  internal::Tuning tuning;
  std::string_view settings;  // SQL, run first
};

inline constexpr auto kModes = std::to_array<Mode>({
    {"default", {}, ""},
    {"no_caches", {.keep_plans = false}, "SET result_cache = off"},
    {"no_optimizer", {.use_indexes = false}, "SET optimizer = off"},
    {"sparse", {.sparse_by_default = true}, ""},
    {"tiny_pages", {.page_shift = 2, .eager = true}, ""},
    {"threads",
     {.page_shift = 2, .eager = true, .fusing = internal::Fusing::kAlways},
     "SET threads = 2"},
});

// The SQL files run in these too.
inline constexpr auto kLoopModes = std::to_array<Mode>({
    {"compiled", {.fusing = internal::Fusing::kAlways}, ""},
    {"interpreted", {.fusing = internal::Fusing::kAlways}, "SET jit = off"},
});

// Throws std::runtime_error, listing the modes, if there is none of that name.
const Mode& ModeNamed(std::string_view name);

// An empty world that may read files.
World MakeWorld(const Mode& mode);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_MODES_H_
