// Hashes of a whole State, which docs/patches.md defines.
//
// Each is a sum with a term for each cell, so the digest of one State follows from that of another
// and the rows in which they differ.
#ifndef ENTABLE_ENGINE_SESSION_CHANGES_DIGEST_H_
#define ENTABLE_ENGINE_SESSION_CHANGES_DIGEST_H_

#include <cstdint>

#include "storage/state/difference.h"

namespace entable::internal {

struct Digest {
  // Of entities, components, values and links: checksum().
  std::uint64_t content = 0;
  // Of what else is in the tables: the order of rows, free ids and tracking.
  std::uint64_t layout = 0;
  std::uint64_t schema = 0;
};

struct Digested {
  State state;
  Digest digest;
};

// Of all that decides how the world goes on. It names the State in a patch.
std::uint64_t Fingerprint(const State& state, const Digest& digest);

// Whether the two have the same types, components and indexes, by the same ids.
bool HaveSameStorage(const State& a, const State& b);

// `known` may be null. Without it, or with other storage, this reads every cell.
Digest DigestOf(const State& state, const Digested* known);
// REQUIRES: `difference` leads from `before` to `after`.
Digest DigestAfter(const State* before, Digest digest, const State& after,
                   const Difference& difference);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_CHANGES_DIGEST_H_
