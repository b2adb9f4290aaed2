// The numbers that a saved world gives to kinds of things: their positions in these lists, which
// may only grow at the end.
#ifndef ENTABLE_ENGINE_SESSION_SAVE_CODES_H_
#define ENTABLE_ENGINE_SESSION_SAVE_CODES_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/session/save/blocks.h"
#include "storage/schema/schema.h"
#include "storage/write/state_builder.h"

namespace entable::internal {

// Opens the last section of a world, which is left out if it would be empty.
inline constexpr std::uint8_t kFunctionsFollow = 1;

inline constexpr std::array kSavedTypes = {Type::boolean, Type::int32,   Type::int64,
                                           Type::float32, Type::float64, Type::text,
                                           Type::entity,  Type::object,  Type::blob};
inline constexpr std::array kSavedKinds = {ComponentKind::kComponent, ComponentKind::kRelation,
                                           ComponentKind::kSingleton};
inline constexpr std::array kSavedStorages = {StorageKind::kArchetype, StorageKind::kSparse};
inline constexpr std::array kSavedRules = {DeleteRule::kKeep, DeleteRule::kSetNull,
                                           DeleteRule::kCascade, DeleteRule::kRestrict};
inline constexpr std::array kSavedOrigins = {
    IndexSchema::Origin::kCreateIndex, IndexSchema::Origin::kUnique,
    IndexSchema::Origin::kPrimaryKey, IndexSchema::Origin::kImplicit};

template <typename T, std::size_t N>
void WriteCode(BlockWriter& out, const std::array<T, N>& all, T value) {
  const auto code = static_cast<std::uint8_t>(std::ranges::find(all, value) - all.begin());
  if (code == N)
    Fail(ErrorCode::internal, "the world holds something that the format has no code for");
  out.WriteU8(code);
}

template <typename T, std::size_t N>
T ReadCode(BlockReader& in, const std::array<T, N>& all, std::string_view what) {
  const std::size_t code = in.ReadU8();
  RequireSound(code < N, "there is no ", what, " number ", code);
  return all[code];
}

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_SAVE_CODES_H_
