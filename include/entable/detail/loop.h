// The loops of each and each_page, which are compiled with the callback so that it is inlined.
// Nothing here is for users.
#ifndef ENTABLE_DETAIL_LOOP_H_
#define ENTABLE_DETAIL_LOOP_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/detail/description.h"

#ifdef __GNUC__
#define ENTABLE_DETAIL_IS_CONSTANT(value) __builtin_constant_p(value)
#else
#define ENTABLE_DETAIL_IS_CONSTANT(value) false
#endif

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

// The term at `Position`, whose columns begin at `First`.
template <typename T, std::size_t Position, std::size_t First>
struct Argument {
  using Given = typename T::Given;
  using Described = typename T::Described;
  static constexpr bool kWritesLoans =
      T::kWrites && std::ranges::any_of(kFieldsOf<typename T::Struct>, &FieldType::is_lent);

  // One row's value, and what carries it. They are two objects, so that the compiler keeps sight of
  // the second when it loses sight of the first.
  struct Copy {
    [[gnu::always_inline]] ~Copy() = default;

    typename T::Struct value{};
  };
  class Passage {
   public:
    [[gnu::always_inline]] Passage(Copy& copy, const RowAt& at) : value_(copy.value), at_(at) {}
    Passage(const Passage&) = delete;
    Passage& operator=(const Passage&) = delete;
    [[gnu::always_inline]] ~Passage() {
      if (is_pending_)
        Described::template Store<Ending::kAbandon>(value_, carriers_, at_.From(First));
    }

    [[gnu::always_inline]] bool Load(const Chunk& chunk) {
      is_pending_ = !T::kOptional || chunk.present[Position];
      return !is_pending_ || Described::Load(value_, carriers_, at_.From(First));
    }
    [[gnu::always_inline]] std::conditional_t<T::kOptional, Given*, Given&> Get() {
      if constexpr (T::kOptional) {
        return is_pending_ ? &value_ : nullptr;
      } else {
        return value_;
      }
    }
    [[gnu::always_inline]] void Store() {
      constexpr Ending kEnding = T::kWrites ? Ending::kWrite : Ending::kLeave;
      if (T::kOptional && !is_pending_) return;
      Described::template Store<kEnding>(value_, carriers_, at_.From(First));
      is_pending_ = false;
    }

   private:
    typename T::Struct& value_;
    const RowAt& at_;
    typename Described::Carriers carriers_;
    bool is_pending_ = false;
  };

  static Page<Given> PageOf(const Chunk& chunk) {
    static_assert(!T::kOptional,
                  "each_page takes no Optional: run it with the component and Not it");
    return Page<Given>(chunk.columns + First, chunk.size);
  }
};

template <typename... Arguments>
struct Calls {
  template <std::size_t>
  using Column = void*;
  template <std::size_t>
  using Flags = std::uint8_t*;
  static constexpr bool kWritesLoans = (Arguments::kWritesLoans || ...);

  // Gives whether the callback may look at the world, and so its loans cannot wait.
  template <typename F>
  [[gnu::always_inline]] static bool Call(F& f, [[maybe_unused]] const RowAt& at,
                                          const Chunk& chunk, typename Arguments::Passage... rows) {
    if (!(rows.Load(chunk) && ...)) return false;
    [[maybe_unused]] const Loans before = *chunk.loans;
    if constexpr (std::is_invocable_v<F&, decltype(rows.Get())...>) {
      f(rows.Get()...);
    } else {
      static_assert(std::is_invocable_v<F&, Entity, decltype(rows.Get())...>,
                    "the callback takes an Entity if it likes, then a reference for each component "
                    "that has fields and a pointer for each Optional one, in order");
      f(Entity(chunk.entities[at.row]), rows.Get()...);
    }
    bool makes_calls = false;
    if constexpr (kWritesLoans) makes_calls = !ENTABLE_DETAIL_IS_CONSTANT(*chunk.loans == before);
    (rows.Store(), ...);
    return makes_calls;
  }
  template <typename F>
  [[gnu::always_inline]] static bool WithCopies(F& f, const RowAt& at, const Chunk& chunk,
                                                typename Arguments::Copy... copies) {
    return Call(f, at, chunk, typename Arguments::Passage(copies, at)...);
  }
  template <typename F>
  [[gnu::always_inline]] static void ForRow(F& f, const RowAt& at, const Chunk& chunk) {
    if (!WithCopies(f, at, chunk, typename Arguments::Copy()...)) return;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (*chunk.loans != Loans::kNone) SettleLoans(*chunk.loop);
  }

  // Written so that g++ vectorises it at -O2. It trusts __restrict only on the parameters of a
  // function that stays one, and wants a loop that leaves no remainder.
  template <std::size_t... Is, typename F>
  [[gnu::noinline]] static void ForRows(F& f, const Chunk chunk, Column<Is> __restrict... separate,
                                        Flags<Is> __restrict... flags) {
    const std::array<void*, sizeof...(Is)> columns{separate...};
    const std::array<std::uint8_t*, sizeof...(Is)> nulls{flags...};
    const auto at = [&](std::size_t row) {
      return RowAt{columns.data(), nulls.data(), row, 0, chunk.loop};
    };
    const std::size_t most = chunk.size & ~std::size_t{15};
    for (std::size_t row = 0; row < most; ++row) {
      ForRow(f, at(row), chunk);
    }
    for (std::size_t row = most; row < chunk.size; ++row) {
      ForRow(f, at(row), chunk);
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

  // `kIterate` is Iterate or TryIterate.
  template <auto kIterate, typename F>
  static auto OverRows(internal::Session* session, F& f) {
    static_assert((!(Terms::kWrites && TakesACopyOf<F, typename Terms::Struct>) && ...),
                  "writes to a copy would be lost: take a reference, or make the term const");
    return Run<kIterate>(session, by_row_, [&f](const Chunk& chunk) {
      SpreadColumns(f, chunk, std::make_index_sequence<(Terms::kColumns + ...)>());
    });
  }
  template <auto kIterate, typename F>
  static auto OverPages(internal::Session* session, F& f) {
    return Run<kIterate>(session, by_page_,
                         [&f](const Chunk& chunk) { Callback::ForPage(f, chunk); });
  }

 private:
  using Callback = typename FindArguments<Calls<>, 0, 0, Terms...>::Type;

  template <typename F, std::size_t... Is>
  static void SpreadColumns(F& f, const Chunk& chunk, std::index_sequence<Is...> /*columns*/) {
    Callback::template ForRows<Is...>(f, chunk, chunk.columns[Is]..., chunk.nulls[Is]...);
  }

  template <auto kIterate, typename Body>
  static auto Run(internal::Session* session, LoopTerms& terms, Body body) {
    return kIterate(session, terms, {&body, [](void* function, const Chunk& chunk) {
                                       (*static_cast<Body*>(function))(chunk);
                                     }});
  }

  static constexpr std::array<LoopTerm, sizeof...(Terms)> kTerms{
      LoopTerm{&type_list<typename Terms::Struct>, Terms::kMatch, Terms::kWrites}...};
  static inline constinit LoopTerms by_row_{kTerms, false};
  static inline constinit LoopTerms by_page_{kTerms, true};
};

}  // namespace detail
}  // namespace entable

#endif  // ENTABLE_DETAIL_LOOP_H_
