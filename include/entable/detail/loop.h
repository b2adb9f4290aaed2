// The loops of each and each_page, which are compiled with the callback so that it is inlined.
// Nothing here is for users.
#ifndef ENTABLE_DETAIL_LOOP_H_
#define ENTABLE_DETAIL_LOOP_H_

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/detail/description.h"

namespace entable {

template <typename C>
struct Not;
template <typename C>
struct Optional;
template <typename C>
class Page;

namespace detail {

template <typename C, LoopTerm::Match M>
struct TermOf {
  using Given = C;
  using Struct = std::remove_const_t<C>;
  using Described = DescriptionOf<Struct>;

  static constexpr LoopTerm::Match kMatch = M;
  static constexpr bool kOptional = M == LoopTerm::Match::kOptional;
  static constexpr std::size_t kColumns = M == LoopTerm::Match::kExcluded ? 0 : Described::kCount;
  static constexpr bool kWrites = kColumns != 0 && !std::is_const_v<C>;
  static constexpr bool kPassed = kColumns != 0 || kOptional;
};

template <typename C>
struct Term : TermOf<C, LoopTerm::Match::kRequired> {};
template <typename C>
struct Term<Optional<C>> : TermOf<C, LoopTerm::Match::kOptional> {};
template <typename C>
struct Term<Not<C>> : TermOf<C, LoopTerm::Match::kExcluded> {};

// One row's value of the term at `Position`, whose columns begin at `First`.
template <typename T, std::size_t Position, std::size_t First>
struct Argument {
  using Given = typename T::Given;

  void Load(void* const* columns, const Chunk& chunk, std::size_t row) {
    if constexpr (T::kOptional) present = chunk.present[Position][row] != 0;
    if (present) T::Described::Load(value, columns + First, chunk.nulls + First, row);
  }
  void Store(void* const* columns, const Chunk& chunk, std::size_t row) const {
    if constexpr (T::kWrites) {
      if (present) T::Described::Store(value, columns + First, chunk.nulls + First, row, chunk);
    }
  }
  std::conditional_t<T::kOptional, Given*, Given&> Get() {
    if constexpr (T::kOptional) {
      return present ? &value : nullptr;
    } else {
      return value;
    }
  }
  static Page<Given> PageOf(const Chunk& chunk) {
    static_assert(!T::kOptional,
                  "each_page takes no Optional: run it with the component and Not it");
    return Page<Given>(chunk.columns + First, chunk.size);
  }

  typename T::Struct value{};
  bool present = true;
};

template <typename... Arguments>
struct Calls {
  template <std::size_t>
  using Column = void*;

  template <typename F>
  [[gnu::always_inline]] static void ForRow(F& f, [[maybe_unused]] void* const* columns,
                                            const Chunk& chunk, std::size_t row,
                                            Arguments... arguments) {
    (arguments.Load(columns, chunk, row), ...);
    if constexpr (std::is_invocable_v<F&, decltype(arguments.Get())...>) {
      f(arguments.Get()...);
    } else {
      static_assert(std::is_invocable_v<F&, Entity, decltype(arguments.Get())...>,
                    "the callback takes an Entity if it likes, then a reference for each component "
                    "that has fields and a pointer for each Optional one, in order");
      f(Entity(chunk.entities[row]), arguments.Get()...);
    }
    (arguments.Store(columns, chunk, row), ...);
  }

  // Written so that g++ vectorises it at -O2. It trusts __restrict only on the parameters of a
  // function that stays one, and wants a loop that leaves no remainder.
  template <std::size_t... Is, typename F>
  [[gnu::noinline]] static void ForRows(F& f, const Chunk chunk,
                                        Column<Is> __restrict... separate) {
    const std::array<void*, sizeof...(Is)> columns{separate...};
    const std::size_t most = chunk.size & ~std::size_t{15};
    for (std::size_t row = 0; row < most; ++row) {
      ForRow(f, columns.data(), chunk, row, Arguments()...);
    }
    for (std::size_t row = most; row < chunk.size; ++row) {
      ForRow(f, columns.data(), chunk, row, Arguments()...);
    }
  }

  template <typename F>
  static void ForPage(F& f, const Chunk& chunk) {
    using Entities = std::span<const Entity>;
    if constexpr (std::is_invocable_v<F&, Page<typename Arguments::Given>...>) {
      f(Arguments::PageOf(chunk)...);
    } else {
      static_assert(std::is_invocable_v<F&, Entities, Page<typename Arguments::Given>...>,
                    "the callback takes a std::span<const Entity> if it likes, then a Page for "
                    "each component that has fields, in order");
      f(Entities(chunk.entities, chunk.size), Arguments::PageOf(chunk)...);
    }
  }
};

// Whether F has one signature, which takes the struct C by value.
template <typename C, typename Returned, typename... Parameters>
std::disjunction<std::is_same<C, Parameters>...> HasParameter(
    std::function<Returned(Parameters...)>);
template <typename F, typename C>
concept TakesACopyOf = decltype(HasParameter<C>(std::function(std::declval<F&>())))::value;

// Its Type is the Calls of those terms that the callback is passed.
template <typename Found, std::size_t Position, std::size_t First, typename... Terms>
struct FindArguments {
  using Type = Found;
};
template <typename... Found, std::size_t Position, std::size_t First, typename T, typename... Rest>
struct FindArguments<Calls<Found...>, Position, First, T, Rest...>
    : FindArguments<std::conditional_t<T::kPassed, Calls<Found..., Argument<T, Position, First>>,
                                       Calls<Found...>>,
                    Position + 1, First + T::kColumns, Rest...> {};

template <typename... Terms>
class Loop {
 public:
  static_assert(((Terms::kMatch == LoopTerm::Match::kRequired) || ...),
                "a loop needs a component that is neither Optional nor Not");

  template <typename F>
  static void OverRows(internal::Session* session, F& f) {
    static_assert((!(Terms::kWrites && TakesACopyOf<F, typename Terms::Struct>) && ...),
                  "writes to a copy would be lost: take a reference, or make the term const");
    Run(session, [&f](const Chunk& chunk) {
      SpreadColumns(f, chunk, std::make_index_sequence<(Terms::kColumns + ...)>());
    });
  }
  template <typename F>
  static void OverPages(internal::Session* session, F& f) {
    Run(session, [&f](const Chunk& chunk) { Callback::ForPage(f, chunk); });
  }

 private:
  using Callback = typename FindArguments<Calls<>, 0, 0, Terms...>::Type;

  template <typename F, std::size_t... Is>
  static void SpreadColumns(F& f, const Chunk& chunk, std::index_sequence<Is...> /*columns*/) {
    Callback::template ForRows<Is...>(f, chunk, chunk.columns[Is]...);
  }

  template <typename Body>
  static void Run(internal::Session* session, Body body) {
    const std::array<LoopTerm, sizeof...(Terms)> terms{
        LoopTerm{&type_list<typename Terms::Struct>, Terms::kMatch, Terms::kWrites}...};
    Iterate(session, terms, {&body, [](void* function, const Chunk& chunk) {
                               (*static_cast<Body*>(function))(chunk);
                             }});
  }
};

}  // namespace detail
}  // namespace entable

#endif  // ENTABLE_DETAIL_LOOP_H_
