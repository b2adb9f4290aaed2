// The rows of a loop, a chunk at a time. Nothing else may move or write them meanwhile.
//
// If all its components are in archetypes, and a write to them is no more than a write to a page,
// a loop is lent the pages themselves. Any other works on copies, which go back through the Store
// at the end, all or nothing.
#ifndef ENTABLE_ENGINE_API_TYPED_CHUNKS_H_
#define ENTABLE_ENGINE_API_TYPED_CHUNKS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/api/typed/mapping.h"
#include "entable/detail/calls.h"

namespace entable::internal {

struct MappedTerm {
  using Match = detail::LoopTerm::Match;

  // Only an optional or an excluded component may be one that the world lacks.
  bool exists() const { return mapping->complete; }
  ComponentId component() const { return mapping->shape.components[0]; }
  // Those that the loop is given.
  std::span<const FieldId> fields() const {
    return match == Match::kExcluded ? std::span<const FieldId>() : mapping->shape.fields;
  }

  const Mapping* mapping;
  Match match;
  bool writes;
  // Its place in Chunk::columns.
  std::size_t first_column;
};

class Chunks {
 public:
  Chunks(Session& session, std::vector<MappedTerm> terms, std::size_t columns);
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  virtual ~Chunks() = default;

  // nullptr after the last. A chunk is good until the next call, and is not empty.
  virtual const detail::Chunk* Next() = 0;
  // Stores what was written to the chunks so far.
  virtual void Finish() = 0;

 protected:
  // Those that fit the terms which are not sparse, in ascending order. One must be required.
  std::vector<ArchetypeId> MatchingArchetypes() const;

  Session& session;
  const std::vector<MappedTerm> terms;
  // What `chunk` points to.
  std::vector<void*> columns;
  std::vector<std::uint8_t*> nulls;
  std::vector<const std::uint8_t*> present;
  detail::Chunk chunk;
};

std::unique_ptr<Chunks> MakeLentChunks(Session& session, std::vector<MappedTerm> terms,
                                       std::size_t columns);
std::unique_ptr<Chunks> MakeCopiedChunks(Session& session, std::vector<MappedTerm> terms,
                                         std::size_t columns);
// nullptr if the world lacks a required component.
std::unique_ptr<Chunks> OpenChunks(Session& session, std::span<const detail::LoopTerm> terms);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_CHUNKS_H_
