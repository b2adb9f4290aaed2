// How a member of any type is spread over columns: a cell has one, and a struct or an array has
// those of its members in turn. Nothing here is for users.
//
// All of it is unrolled at compile time, so a nested struct costs what its leaves would.
#ifndef ENTABLE_DETAIL_LAYOUT_H_
#define ENTABLE_DETAIL_LAYOUT_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/detail/carrier.h"
#include "entable/detail/cell.h"

namespace entable::detail {

// A member's name as a template argument, which a compiler's message then shows.
template <std::size_t kSize>
struct Name {
  constexpr Name(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }

  char text[kSize] = {};
};

template <Name kMemberName, auto kMemberPointer>
struct Member {
  static constexpr std::string_view kName = kMemberName.text;
  static constexpr auto kPointer = kMemberPointer;
};

// What ENTABLE_STRUCT and ENTABLE_COMPONENT give.
template <typename... Members>
struct Listing {
  // Both as the macro was given them: "game::Position" and "x, y".
  std::string_view name;
  std::string_view names;
};

template <typename S>
concept Listed =
    requires { entable_component(Lookup<S>()); } || requires { entable_struct(Lookup<S>()); };

template <Listed S>
constexpr auto ListingOf() {
  if constexpr (requires { entable_component(Lookup<S>()); }) {
    return entable_component(Lookup<S>());
  } else {
    return entable_struct(Lookup<S>());
  }
}

// The `cells` and the columns that these take begin with the first of the value's own.
template <typename T>
struct Layout {};

template <typename T>
concept Storable = requires { Layout<T>::kCount; } && Layout<T>::kCount > 0;

template <typename T>
constexpr Shape ShapeOfCell() {
  Shape shape = {.field = Cell<T>::kField};
  if constexpr (Cell<T>::kField.is_enum) {
    shape.name = kEnum<Unwrapped<T>>.name;
    shape.names = kEnum<Unwrapped<T>>.labels;
  }
  return shape;
}

template <HasCell T>
struct Layout<T> {
  static constexpr std::size_t kCount = 1;
  static constexpr Shape kShape = ShapeOfCell<T>();
  using Held = typename Cell<T>::Held;
  using Carriers = Carrier<T>;

  [[gnu::always_inline]] static void Hold(const T& value, Held& held, const void** cells,
                                          Site site) {
    *cells = Cell<T>::Hold(value, held, site);
  }
  [[gnu::always_inline]] static void Read(T& value, const void* const* cells, Site site) {
    Cell<T>::Read(value, *cells, site);
  }
  [[gnu::always_inline]] static bool Load(T& value, Carriers& carrier, const RowAt& at) {
    return carrier.Load(value, at.First());
  }
  template <Ending kEnding>
  [[gnu::always_inline]] static void Store(T& value, Carriers& carrier, const RowAt& at) {
    carrier.template Store<kEnding>(value, at.First());
  }
};

template <typename S, typename Members, typename Positions>
struct StructLayout;

template <typename S, typename... Members, std::size_t... Is>
struct StructLayout<S, Listing<Members...>, std::index_sequence<Is...>> {
  template <typename M>
  using Of = Layout<std::remove_reference_t<decltype(std::declval<S&>().*M::kPointer)>>;

  // Where the columns of each member begin, and then where they all end.
  static constexpr auto kStarts = [] {
    std::array<std::size_t, sizeof...(Members) + 1> starts = {0, Of<Members>::kCount...};
    for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    return starts;
  }();
  static constexpr std::size_t kCount = kStarts.back();
  static constexpr std::array<const Shape*, sizeof...(Members)> kMembers{&Of<Members>::kShape...};
  static constexpr Shape kShape = {ListingOf<S>().name, ListingOf<S>().names, kMembers};
  using Held = std::tuple<typename Of<Members>::Held...>;
  using Carriers = std::tuple<typename Of<Members>::Carriers...>;

  [[gnu::always_inline]] static void Hold([[maybe_unused]] const S& value,
                                          [[maybe_unused]] Held& held,
                                          [[maybe_unused]] const void** cells,
                                          [[maybe_unused]] Site site) {
    (Of<Members>::Hold(value.*Members::kPointer, std::get<Is>(held), cells + kStarts[Is],
                       {Members::kName, site.failure}),
     ...);
  }
  [[gnu::always_inline]] static void Read([[maybe_unused]] S& value,
                                          [[maybe_unused]] const void* const* cells,
                                          [[maybe_unused]] Site site) {
    (Of<Members>::Read(value.*Members::kPointer, cells + kStarts[Is],
                       {Members::kName, site.failure}),
     ...);
  }
  [[gnu::always_inline]] static bool Load([[maybe_unused]] S& value,
                                          [[maybe_unused]] Carriers& carriers,
                                          [[maybe_unused]] const RowAt& at) {
    return (
        Of<Members>::Load(value.*Members::kPointer, std::get<Is>(carriers), at.From(kStarts[Is])) &&
        ...);
  }
  template <Ending kEnding>
  [[gnu::always_inline]] static void Store([[maybe_unused]] S& value,
                                           [[maybe_unused]] Carriers& carriers,
                                           [[maybe_unused]] const RowAt& at) {
    (Of<Members>::template Store<kEnding>(value.*Members::kPointer, std::get<Is>(carriers),
                                          at.From(kStarts[Is])),
     ...);
  }
  // Where the member's columns begin; kCount if it is not listed.
  template <typename Pointer>
  static constexpr std::size_t StartOf(Pointer member) {
    std::size_t position = 0;
    [[maybe_unused]] const auto is_sought = [&](auto listed) {
      if constexpr (std::same_as<decltype(listed), Pointer>) {
        if (listed == member) return true;
      }
      ++position;
      return false;
    };
    static_cast<void>((is_sought(Members::kPointer) || ...));
    return kStarts[position];
  }
};

template <typename... Members>
std::index_sequence_for<Members...> PositionsIn(Listing<Members...>);

// By its members, even if it has a Codec too.
template <typename S>
using ListedLayout =
    StructLayout<S, decltype(ListingOf<S>()), decltype(PositionsIn(ListingOf<S>()))>;

template <Listed S>
  requires(!HasCell<S>)
struct Layout<S> : ListedLayout<S> {};

template <typename Array, typename T, std::size_t kSize>
struct ArrayLayout {
  using Element = Layout<T>;
  static constexpr std::size_t kCount = kSize * Element::kCount;
  static constexpr std::array<const Shape*, 1> kMembers = {&Element::kShape};
  static constexpr Shape kShape = {.members = kMembers, .array_size = kSize};
  using Held = std::array<typename Element::Held, kSize>;
  using Carriers = std::array<typename Element::Carriers, kSize>;

  static void Hold(const Array& value, Held& held, const void** cells, Site site) {
    for (std::size_t i = 0; i < kSize; ++i)
      Element::Hold(value[i], held[i], cells + i * Element::kCount, site);
  }
  static void Read(Array& value, const void* const* cells, Site site) {
    for (std::size_t i = 0; i < kSize; ++i)
      Element::Read(value[i], cells + i * Element::kCount, site);
  }
  // Unrolled, so that the loop over the rows is the innermost.
  [[gnu::always_inline]] static bool Load(Array& value, Carriers& carriers, const RowAt& at) {
    bool loaded = true;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kSize; ++i)
      loaded &= Element::Load(value[i], carriers[i], at.From(i * Element::kCount));
    return loaded;
  }
  template <Ending kEnding>
  [[gnu::always_inline]] static void Store(Array& value, Carriers& carriers, const RowAt& at) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kSize; ++i)
      Element::template Store<kEnding>(value[i], carriers[i], at.From(i * Element::kCount));
  }
};

template <Storable T, std::size_t kSize>
  requires(!HasCell<std::array<T, kSize>> && !Listed<std::array<T, kSize>>)
struct Layout<std::array<T, kSize>> : ArrayLayout<std::array<T, kSize>, T, kSize> {};
template <Storable T, std::size_t kSize>
struct Layout<T[kSize]> : ArrayLayout<T[kSize], T, kSize> {};

// FieldType for each column of `shape`, in order. Gives the end of them.
constexpr FieldType* ListFields(const Shape& shape, FieldType* out) {
  if (shape.field.type != Type::null) *out++ = shape.field;
  for (std::size_t i = 0; i < std::max<std::size_t>(shape.array_size, 1); ++i) {
    for (const Shape* member : shape.members) out = ListFields(*member, out);
  }
  return out;
}

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_LAYOUT_H_
