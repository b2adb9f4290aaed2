// What ENTABLE_COMPONENT records of a struct, in the form that the library takes.
// Nothing in entable::detail is for users, and all of it may change.
#ifndef ENTABLE_DETAIL_DESCRIPTION_H_
#define ENTABLE_DETAIL_DESCRIPTION_H_

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "entable/detail/calls.h"
#include "entable/detail/finder.h"
#include "entable/detail/layout.h"
#include "entable/value.h"

namespace entable {

template <typename R>
struct Relation;
template <typename S>
struct Singleton;

namespace detail {

// In the place of a member that has been refused, so that one message is all.
struct Refused {};

template <auto kValue>
struct Constant {
  static constexpr auto Get() { return kValue; }
};

// `Find` gives the Constant &Struct::name, if there is such a thing.
template <typename Struct, Name kName, typename Find>
constexpr auto ListMember(Find /*find*/) {
  constexpr bool kIsMember = requires {
    requires std::string_view(kName.text).find('.') == std::string_view::npos;
    requires std::is_member_object_pointer_v<decltype(decltype(Find()(
        std::declval<Struct*>()))::Get())>;
  };
  static_assert(kIsMember,
                "kName is not a member of this struct. For a nested one list the outer member "
                "alone, and describe its type with ENTABLE_STRUCT");
  if constexpr (kIsMember) {
    constexpr auto kPointer = decltype(Find()(std::declval<Struct*>()))::Get();
    constexpr bool kIsStorable =
        Storable<std::remove_reference_t<decltype(std::declval<Struct&>().*kPointer)>>;
    static_assert(kIsStorable,
                  "the member kName has a type that cannot be stored. Describe a struct with "
                  "ENTABLE_STRUCT first, give any other type an entable::Codec, or leave it out");
    return std::conditional_t<kIsStorable, Member<kName, kPointer>, Refused>();
  } else {
    return Refused();
  }
}

template <typename Struct, typename... Members>
constexpr auto ListMembers(std::string_view name, std::string_view names, Members... /*members*/) {
  static_assert(std::is_default_constructible_v<Struct>, "the struct needs a default constructor");
  if constexpr ((std::same_as<Members, Refused> || ...)) {
    return Listing<>{name, {}};
  } else {
    return Listing<Members...>{name, names};
  }
}

template <typename C>
constexpr auto LayoutOfComponent() {
  static_assert(
      requires { entable_component(Lookup<C>()); },
      "this type needs ENTABLE_COMPONENT, in its own namespace or in the global one");
  return ListedLayout<C>();
}

template <typename C>
using DescriptionOf = decltype(LayoutOfComponent<C>());

template <typename C>
inline constexpr auto kFieldsOf = [] {
  std::array<FieldType, DescriptionOf<C>::kCount> fields{};
  ListFields(DescriptionOf<C>::kShape, fields.data());
  return fields;
}();

// Gives call(cells), or the failure of a member. Where that is no Result, the failure is thrown.
template <typename Call, typename... Cs>
[[gnu::always_inline]] inline auto WithCells(Call call, const Cs&... components) {
  std::array<const void*, (DescriptionOf<Cs>::kCount + ... + 0)> cells{};
  using Outcome = decltype(call(cells.data()));
  return [&](typename DescriptionOf<Cs>::Held... held) -> Outcome {
    Result<void> failure;
    [[maybe_unused]] const void** next = cells.data();
    ((DescriptionOf<Cs>::Hold(components, held, next, {{}, &failure}),
      next += DescriptionOf<Cs>::kCount),
     ...);
    if constexpr (std::same_as<Outcome, Entity>) {
      failure.value();
    } else {
      if (!failure) return failure.error();
    }
    return call(cells.data());
  }(typename DescriptionOf<Cs>::Held()...);
}

constexpr bool MayFailToRead(const FieldType& member) {
  return member.type == Type::blob || member.type == Type::object;
}

template <typename C>
[[gnu::always_inline]] inline Result<C> ReadCells(const void* const* cells) {
  C component{};
  // The room for an Error would keep g++ from inlining the caller.
  if constexpr (std::ranges::none_of(kFieldsOf<C>, MayFailToRead)) {
    DescriptionOf<C>::Read(component, cells, {{}, nullptr});
  } else {
    Result<void> failure;
    DescriptionOf<C>::Read(component, cells, {{}, &failure});
    if (!failure) return failure.error();
  }
  return component;
}

template <typename C>
Result<void> UseDefaults(CellsUser use, void* context) {
  const auto call = [&](const void* const* cells) { return use(context, cells), Result<void>(); };
  return WithCells(call, C{});
}

// It has the full name of T in it.
template <typename T>
constexpr const char* Signature() {
#ifdef _MSC_VER
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

// clang-tidy takes the enum's argument for a cast.
template <typename C, ComponentType::Kind kKind>
// NOLINTNEXTLINE(google-readability-casting)
inline constexpr ComponentType kTypeAs = {kKind, &DescriptionOf<C>::kShape, kFieldsOf<C>,
                                          Signature<C>(), UseDefaults<C>};

template <typename C>
inline constexpr const ComponentType* kComponentType = &kTypeAs<C, ComponentType::Kind::kComponent>;
template <typename R>
inline constexpr const ComponentType* kComponentType<Relation<R>> =
    &kTypeAs<R, ComponentType::Kind::kRelation>;
template <typename S>
inline constexpr const ComponentType* kComponentType<Singleton<S>> =
    &kTypeAs<S, ComponentType::Kind::kSingleton>;

template <typename... Cs>
inline constexpr std::array<const ComponentType*, sizeof...(Cs)> kComponentTypes{
    kComponentType<Cs>...};

template <typename... Cs>
inline constinit TypeList type_list{kComponentTypes<Cs...>};

}  // namespace detail
}  // namespace entable

#define ENTABLE_DETAIL_LISTING(function, Struct, name, names, ...)                          \
  [[maybe_unused]] constexpr auto function(::entable::detail::Lookup<Struct>) {             \
    using Self = Struct;                                                                    \
    return ::entable::detail::ListMembers<Self>(                                            \
        name, names __VA_OPT__(ENTABLE_DETAIL_SCAN64(ENTABLE_DETAIL_MEMBER(__VA_ARGS__)))); \
  }                                                                                         \
  static_assert(true)

// Each scan of the text expands one more name.
#define ENTABLE_DETAIL_MEMBER(name, ...)                                                        \
  , ::entable::detail::ListMember<Self, #name>(                                                 \
        []<typename Owner>(Owner*) -> ::entable::detail::Constant<&Owner::name> { return {}; }) \
        __VA_OPT__(ENTABLE_DETAIL_AGAIN ENTABLE_DETAIL_PARENTHESES(__VA_ARGS__))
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
