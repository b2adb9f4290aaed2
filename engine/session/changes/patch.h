// A patch: the bytes that turn one State into another. docs/patches.md gives the layout.
//
// Its size follows what changed. So does the time to make it and to apply it, unless a type, a
// component or an index has changed: then both read the whole world.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_PATCH_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_PATCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/session/changes/digest.h"
#include "engine/session/save/blocks.h"

namespace entable::internal {

// How much of the schema a patch has.
enum class SchemaChange : std::uint8_t { kNone, kSql, kStorage };

// Gives the digest of `after`.
Digest WritePatch(ByteSink sink, const State& before, const Digest& of_before, const State& after);

// Trusts nothing that it reads, and fails as BlockReader and StateBuilder do. `open` is as for
// ReadWorld. The SQL in the result is yet to be checked.
Digested ReadPatch(ByteSource source, const Digested& before, const State& open,
                   std::vector<std::string>& warnings);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_PATCH_H_
