// The calls into the library behind World's templates. Nothing here is for users.
//
// `cells` has the address of each member of the listed types in turn, or nullptr for NULL. That
// of an object is the address of a Value.
#ifndef ENTABLE_DETAIL_CALLS_H_
#define ENTABLE_DETAIL_CALLS_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "entable/error.h"
#include "entable/value.h"

namespace entable::internal {
class Session;
class LoopRun;
}  // namespace entable::internal

namespace entable::detail {

struct Finder;

struct FieldType {
  Type type;
  bool optional;
};

struct ComponentType {
  // Both as the macro was given them: "game::Position" and "x, y".
  std::string_view name;
  std::string_view field_names;
  std::span<const FieldType> fields;
  void (*defaults)(Value* values);
};

struct TypeList {
  std::span<const ComponentType* const> types;
  // Where every world keeps what it knows of this list. 0 until it is first used.
  std::atomic<std::uint32_t> number = 0;
};

Result<void> Declare(internal::Session* session, TypeList& list);
Result<void> Reserve(internal::Session* session, TypeList& list, std::size_t count);
Entity Spawn(internal::Session* session, TypeList& list, const void* const* cells);
Result<void> Add(internal::Session* session, TypeList& list, Entity id, const void* const* cells);
Result<void> Set(internal::Session* session, TypeList& list, Entity id, const void* const* cells);
Result<void> Remove(internal::Session* session, TypeList& list, Entity id);
bool Has(internal::Session* session, TypeList& list, Entity id);
// Gives the addresses of stored cells, good until the world is next written. Teaches `finder`.
Result<void> Get(internal::Session* session, TypeList& list, Entity id, const void** cells,
                 Finder& finder);

struct LoopTerm {
  enum class Match : std::uint8_t { kRequired, kOptional, kExcluded };

  TypeList* list;  // of one type
  Match match;
  bool writes;
};

struct LoopTerms {
  std::span<const LoopTerm> terms;
  // If so, it reaches no text, object or optional member.
  bool by_page = false;
  // As in TypeList.
  std::atomic<std::uint32_t> number = 0;
};

// Some rows of a loop, in the world's own pages.
struct Chunk {
  std::size_t size = 0;
  const Entity* entities = nullptr;
  // For each field of each term that is not excluded. An optional member and an object have NULL
  // flags. Texts and objects, and their flags, are written only by the calls below.
  void* const* columns = nullptr;
  std::uint8_t* const* nulls = nullptr;
  // For each term, whether these rows have it.
  const bool* present = nullptr;
  internal::LoopRun* loop = nullptr;
};

struct LoopBody {
  void* function;
  void (*run)(void* function, const Chunk& chunk);
};

void Iterate(internal::Session* session, LoopTerms& terms, LoopBody body);

// nullptr is NULL. A failure is kept for the end of the loop.
void StoreText(internal::LoopRun& loop, std::size_t column, std::size_t row,
               const std::string* text) noexcept;
void StoreObject(internal::LoopRun& loop, std::size_t column, std::size_t row,
                 const Value& object) noexcept;
Value LoadObject(const void* cell);
// nullptr unless the cell holds an object of that type.
const std::shared_ptr<const void>* FindOwner(const void* cell, const void* type) noexcept;
[[noreturn]] void ThrowUnlistedMember(const ComponentType& type);

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CALLS_H_
