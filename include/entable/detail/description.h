// What ENTABLE_COMPONENT records of a struct, and how its members go to and from stored cells.
// Nothing in entable::detail is for users, and all of it may change.
#ifndef ENTABLE_DETAIL_DESCRIPTION_H_
#define ENTABLE_DETAIL_DESCRIPTION_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "entable/detail/calls.h"
#include "entable/detail/finder.h"
#include "entable/detail/member.h"
#include "entable/value.h"

// As an argument it makes lookup search the global namespace too.
struct EntableGlobalLookup {};

namespace entable::detail {

// Type::null if SQL has none for it.
template <typename T>
constexpr Type SqlType() {
  if constexpr (kIsOptional<T>) {
    using Inner = typename T::value_type;
    return kIsOptional<Inner> || kIsObject<Inner> ? Type::null : SqlType<Inner>();
  } else if constexpr (kIsObject<T>) {
    return Type::object;
  } else if constexpr (std::signed_integral<T>) {
    return sizeof(T) == 4 ? Type::int32 : sizeof(T) == 8 ? Type::int64 : Type::null;
  } else {
    return std::same_as<T, bool>          ? Type::boolean
           : std::same_as<T, float>       ? Type::float32
           : std::same_as<T, double>      ? Type::float64
           : std::same_as<T, std::string> ? Type::text
           : std::same_as<T, Entity>      ? Type::entity
                                          : Type::null;
  }
}

// The arrays that these calls take have an element for each member.
template <typename C, auto... Members>
struct Description {
  template <auto Member>
  using TypeOf = std::remove_reference_t<decltype(std::declval<C&>().*Member)>;

  static_assert(std::is_default_constructible_v<C>, "a component needs a default constructor");
  static_assert(((SqlType<TypeOf<Members>>() != Type::null) && ...),
                "a field is a bool, a signed integer of 32 or 64 bits, a float, a double, a "
                "std::string or an Entity, or a std::optional of one, or a std::shared_ptr");

  static constexpr std::size_t kCount = sizeof...(Members);
  static constexpr std::array<FieldType, kCount> kFields{FieldType{
      SqlType<TypeOf<Members>>(), kIsOptional<TypeOf<Members>> || kIsObject<TypeOf<Members>>}...};
  static constexpr std::size_t kObjects = (kIsObject<TypeOf<Members>> + ... + 0);

  static void Defaults([[maybe_unused]] Value* values) {
    [[maybe_unused]] const C fresh{};
    ((*values++ = Value(fresh.*Members)), ...);
  }
  // Returns the end of what it filled.
  static const void** Addresses([[maybe_unused]] const C& from, const void** cells,
                                [[maybe_unused]] Value*& objects) {
    ((*cells++ = AddressOf(from.*Members, objects)), ...);
    return cells;
  }
  static void Read([[maybe_unused]] C& to, [[maybe_unused]] const void* const* cells) {
    (ReadMember(to.*Members, *cells++), ...);
  }
  using Carriers = std::tuple<Carrier<TypeOf<Members>>...>;
  template <std::size_t... Is>
  [[gnu::always_inline]] static void Load([[maybe_unused]] C& to,
                                          [[maybe_unused]] Carriers& carriers,
                                          [[maybe_unused]] const RowAt& at,
                                          std::index_sequence<Is...> /*members*/) {
    (std::get<Is>(carriers).Load(to.*Members, at.Member(Is)), ...);
  }
  template <bool kWrites, std::size_t... Is>
  [[gnu::always_inline]] static void Store([[maybe_unused]] C& from,
                                           [[maybe_unused]] Carriers& carriers,
                                           [[maybe_unused]] const RowAt& at,
                                           std::index_sequence<Is...> /*members*/) {
    (std::get<Is>(carriers).template Store<kWrites>(from.*Members, at.Member(Is)), ...);
  }
  // kCount if it is not listed.
  template <typename Pointer>
  static constexpr std::size_t PositionOf(Pointer member) {
    std::size_t position = 0;
    [[maybe_unused]] const auto is_sought = [&](auto listed) {
      if constexpr (std::same_as<decltype(listed), Pointer>) {
        if (listed == member) return true;
      }
      ++position;
      return false;
    };
    static_cast<void>((is_sought(Members) || ...));
    return position;
  }

  std::string_view name;
  std::string_view field_names;
};

template <typename C>
struct Lookup : EntableGlobalLookup {};

template <typename C>
constexpr auto Describe() {
  static_assert(
      requires { entable_component(Lookup<C>()); },
      "this type needs ENTABLE_COMPONENT, in its own namespace or in the global one");
  return entable_component(Lookup<C>());
}

template <typename C>
using DescriptionOf = decltype(Describe<C>());

template <typename C>
inline constexpr ComponentType kComponentType{Describe<C>().name, Describe<C>().field_names,
                                              DescriptionOf<C>::kFields,
                                              DescriptionOf<C>::Defaults};

template <typename... Cs>
inline constexpr std::array<const ComponentType*, sizeof...(Cs)> kComponentTypes{
    &kComponentType<Cs>...};

template <typename... Cs>
inline constinit TypeList type_list{kComponentTypes<Cs...>};

// The `cells` of a call, and the Values that those of objects point to.
template <typename... Cs>
class AddressesOf {
 public:
  explicit AddressesOf(const Cs&... components) {
    [[maybe_unused]] const void** next = cells_.data();
    [[maybe_unused]] Value* objects = objects_.data();
    ((next = DescriptionOf<Cs>::Addresses(components, next, objects)), ...);
  }
  AddressesOf(const AddressesOf&) = delete;
  AddressesOf& operator=(const AddressesOf&) = delete;

  const void* const* data() const { return cells_.data(); }

 private:
  std::array<const void*, (DescriptionOf<Cs>::kCount + ... + 0)> cells_{};
  std::array<Value, (DescriptionOf<Cs>::kObjects + ... + 0)> objects_;
};

}  // namespace entable::detail

// Gives `, &Self::a, &Self::b` for `a, b`. Each scan of the text expands one more name.
#define ENTABLE_DETAIL_MEMBERS(...) \
  __VA_OPT__(ENTABLE_DETAIL_SCAN64(ENTABLE_DETAIL_MEMBER(__VA_ARGS__)))
#define ENTABLE_DETAIL_MEMBER(name, ...) \
  , &Self::name __VA_OPT__(ENTABLE_DETAIL_AGAIN ENTABLE_DETAIL_PARENTHESES(__VA_ARGS__))
#define ENTABLE_DETAIL_AGAIN() ENTABLE_DETAIL_MEMBER
#define ENTABLE_DETAIL_PARENTHESES ()
#define ENTABLE_DETAIL_SCAN1(...) __VA_ARGS__
#define ENTABLE_DETAIL_SCAN4(...) \
  ENTABLE_DETAIL_SCAN1(           \
      ENTABLE_DETAIL_SCAN1(ENTABLE_DETAIL_SCAN1(ENTABLE_DETAIL_SCAN1(__VA_ARGS__))))
#define ENTABLE_DETAIL_SCAN16(...) \
  ENTABLE_DETAIL_SCAN4(            \
      ENTABLE_DETAIL_SCAN4(ENTABLE_DETAIL_SCAN4(ENTABLE_DETAIL_SCAN4(__VA_ARGS__))))
#define ENTABLE_DETAIL_SCAN64(...) \
  ENTABLE_DETAIL_SCAN16(           \
      ENTABLE_DETAIL_SCAN16(ENTABLE_DETAIL_SCAN16(ENTABLE_DETAIL_SCAN16(__VA_ARGS__))))

#endif  // ENTABLE_DETAIL_DESCRIPTION_H_
