// The calls into the library behind World's templates. Nothing here is for users.
//
// `cells` has an address for each leaf of the listed types in turn, or nullptr for NULL. It is that
// of a cell; for a text or a BLOB that of a std::string_view, and for an object that of a Value.
#ifndef ENTABLE_DETAIL_CALLS_H_
#define ENTABLE_DETAIL_CALLS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "entable/error.h"
#include "entable/value.h"

namespace entable::internal {
class Session;
class LoopRun;
class Subscriber;
}  // namespace entable::internal

namespace entable::detail {

struct Finder;

struct Bounds {
  friend bool operator==(Bounds, Bounds) = default;

  std::int64_t least;
  std::int64_t most;
};

// A leaf of a struct.
struct FieldType {
  Type type = Type::null;
  bool optional = false;
  // Its column is an array of it.
  bool has_span = false;
  // If its cell can hold more than it can. Those of an enum are of its codes.
  std::optional<Bounds> bounds = std::nullopt;
  bool is_enum = false;
  // Whether a loop takes it from BorrowCell.
  bool is_lent = false;
  // Of a std::vector.
  std::size_t element_bytes = 1;
  // Of a std::shared_ptr: the tags of the types that it may hold.
  std::array<const void*, 2> object_types = {};
};

// The type of a struct or a member: a struct, an array, or else a leaf.
struct Shape {
  // Of a struct or an enum, as its macro was given them: "game::Position" and "x, y".
  std::string_view name = {};
  std::string_view names = {};
  std::span<const Shape* const> members = {};  // one for all the elements of an array
  std::size_t array_size = 0;
  FieldType field = {};
};

using CellsUser = void (*)(void* context, const void* const* cells);

struct ComponentType {
  enum class Kind : std::uint8_t { kComponent, kRelation, kSingleton };

  Kind kind;
  const Shape* shape;
  std::span<const FieldType> fields;
  // It tells this type from one of the same name in another namespace.
  const char* signature;
  // Hands over the cells of a struct that is made with no arguments.
  Result<void> (*use_defaults)(CellsUser use, void* context);
};

struct TypeList {
  std::span<const ComponentType* const> types;
  // Where every world keeps what it knows of this list. 0 until it is first used.
  std::atomic<std::uint32_t> number = 0;
};

Result<void> Declare(internal::Session* session, TypeList& list);
Result<std::vector<std::string>> Declare(internal::Session* session, TypeList& list, bool migrates);
Result<void> Reserve(internal::Session* session, TypeList& list, std::size_t count);
Entity Spawn(internal::Session* session, TypeList& list, const void* const* cells);
Result<Entity> TrySpawn(internal::Session* session, TypeList& list, const void* const* cells);
Result<Entity> SpawnBundle(internal::Session* session, std::string_view name, TypeList& list,
                           const void* const* cells);
Result<void> Add(internal::Session* session, TypeList& list, Entity id, const void* const* cells);
Result<void> Set(internal::Session* session, TypeList& list, Entity id, const void* const* cells);
Result<void> Remove(internal::Session* session, TypeList& list, Entity id);
// These do the same if that takes no more than copying cells. Otherwise they do nothing, and give
// Entity() or false.
Entity QuickSpawn(internal::Session* session, TypeList& list, const void* const* cells) noexcept;
bool QuickAdd(internal::Session* session, TypeList& list, Entity id,
              const void* const* cells) noexcept;
bool QuickSet(internal::Session* session, TypeList& list, Entity id,
              const void* const* cells) noexcept;
bool QuickRemove(internal::Session* session, TypeList& list, Entity id) noexcept;
// `tell` is given the cells of each value, in the order of the members.
using ObservedCells = std::function<void(bool is_added, Entity id, const void* const* cells)>;
Result<std::shared_ptr<internal::Subscriber>> Observe(internal::Session* session, TypeList& list,
                                                      ObservedCells tell);
bool Has(internal::Session* session, TypeList& list, Entity id);
Result<bool> TryHas(internal::Session* session, TypeList& list, Entity id);
// These give the addresses of stored cells, good until the world is next written, and teach
// `finder`. Find gives false where Has would.
Result<void> Get(internal::Session* session, TypeList& list, Entity id, const void** cells,
                 Finder& finder);
bool Find(internal::Session* session, TypeList& list, Entity id, const void** cells,
          Finder& finder);

Result<void> Link(internal::Session* session, TypeList& list, Entity source, Entity target,
                  const void* const* cells);
Result<void> Unlink(internal::Session* session, TypeList& list, Entity source, Entity target);
Result<std::vector<Entity>> OtherEnds(internal::Session* session, TypeList& list, Entity end,
                                      bool is_source);
Result<void> GetSingleton(internal::Session* session, TypeList& list, const void** cells);
Result<void> SetSingleton(internal::Session* session, TypeList& list, const void* const* cells);

struct LoopTerm {
  enum class Match : std::uint8_t { kRequired, kOptional, kExcluded };

  TypeList* list;  // of one type
  Match match;
  bool writes;
};

struct LoopTerms {
  std::span<const LoopTerm> terms;
  // If so, it reaches only the members that have a span.
  bool by_page = false;
  // As in TypeList.
  std::atomic<std::uint32_t> number = 0;
};

// Whether BorrowCell has lent what SettleLoans has yet to see.
enum class Loans : int { kNone, kSome };  // NOLINT(performance-enum-size): a byte would alias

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
  const Loans* loans = nullptr;
};

struct LoopBody {
  void* function;
  void (*run)(void* function, const Chunk& chunk);
};

void Iterate(internal::Session* session, LoopTerms& terms, LoopBody body);
Result<void> TryIterate(internal::Session* session, LoopTerms& terms, LoopBody body);

// A failure of these is kept for the end of the loop, which then changes nothing.
void RefuseCell(internal::LoopRun& loop, std::size_t column, const Error& error) noexcept;
// Does nothing if that is the value which is there.
void StoreCell(internal::LoopRun& loop, std::size_t column, std::size_t row,
               const void* cell) noexcept;
// Gives a std::string that is not short, a Blob, an optional of either or a std::shared_ptr<const
// void>, whose bits may be moved. The call makes it, which nothing before SettleLoans can tell.
[[gnu::pure]] const void* BorrowCell(internal::LoopRun& loop, std::size_t column,
                                     std::size_t row) noexcept;
// Has SettleLoans pass it over. Unless it is returned, it has been destroyed or taken.
void EndLoan(internal::LoopRun& loop, std::size_t column, std::size_t row,
             bool is_returned) noexcept;
// Stores what has been changed where it lay. The end of a chunk does that too.
void SettleLoans(internal::LoopRun& loop) noexcept;

// `run` gives false if the codec refuses its bytes.
Result<void> CallCodec(bool (*run)(void* function), void* function) noexcept;
Result<void> PartialElement(std::size_t bytes, std::size_t element_bytes);
Result<void> UnlistedEnumerator(std::string_view name, std::string_view labels);
// `member` may be empty.
[[gnu::cold]] Error InMember(std::string_view member, Error error);
Value LoadObject(const void* cell);
// nullptr unless the cell holds an object that the member can.
const std::shared_ptr<const void>* FindOwner(const void* cell, const FieldType& member) noexcept;
[[noreturn]] void ThrowUnlistedMember(const Shape& shape);

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CALLS_H_
