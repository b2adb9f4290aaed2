// C++ structs as components. The calls that take them are World's: see world.h.
//
// A world stores each field in a column of its own and never holds a struct, so what goes in and
// what comes out are copies. The component is found by its name, and its fields by theirs: one that
// SQL created is the same thing, if the fields and their types agree.
#ifndef ENTABLE_COMPONENT_H_
#define ENTABLE_COMPONENT_H_

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

#include "entable/detail/calls.h"
#include "entable/detail/description.h"
#include "entable/detail/loop.h"
#include "entable/world.h"

// Makes a struct a component with up to 64 fields, or a tag with none:
//
//   ENTABLE_COMPONENT(Position, x, y);
//
// Write it in the struct's namespace, or in the global one for a type that you do not own. The
// component's name is what follows the last `::`; an alias gives it another. A field is a bool, a
// signed integer of 32 or 64 bits, a float, a double, a std::string of UTF-8 or an Entity, or a
// std::optional of one, which is empty for NULL, or a std::shared_ptr, which is an OBJECT. Members
// that are not listed are not stored.
#define ENTABLE_COMPONENT(Struct, ...)                                                   \
  [[maybe_unused]] constexpr auto entable_component(::entable::detail::Lookup<Struct>) { \
    using Self = Struct;                                                                 \
    return ::entable::detail::Description<Self ENTABLE_DETAIL_MEMBERS(__VA_ARGS__)>{     \
        #Struct, "" #__VA_ARGS__};                                                       \
  }                                                                                      \
  static_assert(true)

namespace entable {

// Terms of World::each: the entity must lack C, or may have it or not.
template <typename C>
struct Not {};
template <typename C>
struct Optional {};

// One component of the entities that World::each_page hands over at a time. The world owns the
// memory: a Page and its spans are good until the callback returns.
template <typename C>
class Page {
 public:
  std::size_t size() const { return size_; }

  // The span of a member, as in `page.field(&Position::x)`; read-only if C is const. Throws
  // Exception if ENTABLE_COMPONENT did not list it.
  template <typename T, typename Struct>
  auto field(T Struct::* member) const {
    static_assert(std::is_base_of_v<Struct, C>, "that is a member of another struct");
    static_assert(std::is_arithmetic_v<T> || std::is_same_v<T, Entity>,
                  "a std::string, a std::optional or a std::shared_ptr has no span: use each");
    using Described = detail::DescriptionOf<std::remove_const_t<C>>;
    using Cell = std::conditional_t<std::is_const_v<C>, const T, T>;
    const std::size_t position = Described::PositionOf(member);
    if (position == Described::kCount) {
      detail::ThrowUnlistedMember(detail::kComponentType<std::remove_const_t<C>>);
    }
    return std::span<Cell>(static_cast<Cell*>(columns_[position]), size_);
  }

 private:
  template <typename, std::size_t, std::size_t>
  friend struct detail::Argument;

  Page(void* const* columns, std::size_t size) : columns_(columns), size_(size) {}

  void* const* columns_;
  std::size_t size_;
};

template <typename... Cs>
Result<void> World::declare() {
  return detail::Declare(session_.get(), detail::type_list<Cs...>);
}

template <typename... Cs>
Result<void> World::reserve(std::size_t count) {
  return detail::Reserve(session_.get(), detail::type_list<Cs...>, count);
}

template <typename... Cs>
Entity World::spawn(const Cs&... components) {
  return detail::Spawn(session_.get(), detail::type_list<Cs...>,
                       detail::AddressesOf(components...).data());
}

template <typename C>
bool World::has(Entity entity) const {
  return detail::Has(session_.get(), detail::type_list<C>, entity);
}

namespace detail {

template <typename C>
[[gnu::always_inline]] inline Result<C> ReadCells(const void* const* cells) {
  C component{};
  try {
    DescriptionOf<C>::Read(component, cells);
  } catch (const Exception& wrong_object) {
    return wrong_object.error();
  }
  return component;
}

template <typename C>
[[gnu::noinline, gnu::cold]] Result<C> GetFromLibrary(internal::Session* session, Entity entity) {
  std::array<const void*, DescriptionOf<C>::kCount> cells{};
  const Result<void> found = Get(session, type_list<C>, entity, cells.data(), finder<C>);
  if (!found) return found.error();
  return ReadCells<C>(cells.data());
}

}  // namespace detail

template <typename C>
[[gnu::always_inline]] inline Result<C> World::get(Entity entity) const {
  using Described = detail::DescriptionOf<C>;
  std::array<const void*, Described::kCount> cells{};
  if (detail::finder<C>.Find(session_.get(), entity, Described::kFields, cells)) {
    return detail::ReadCells<C>(cells.data());
  }
  return detail::GetFromLibrary<C>(session_.get(), entity);
}

template <typename C>
Result<void> World::set(Entity entity, const C& component) {
  return detail::Set(session_.get(), detail::type_list<C>, entity,
                     detail::AddressesOf(component).data());
}

template <typename C, typename... Cs>
Result<void> World::add(Entity entity, const C& component, const Cs&... others) {
  return detail::Add(session_.get(), detail::type_list<C, Cs...>, entity,
                     detail::AddressesOf(component, others...).data());
}

template <typename C, typename... Cs>
Result<void> World::remove(Entity entity) {
  return detail::Remove(session_.get(), detail::type_list<C, Cs...>, entity);
}

template <typename... Terms, typename F>
void World::each(F&& callback) {
  detail::Loop<detail::Term<Terms>...>::OverRows(session_.get(), callback);
}

template <typename... Terms, typename F>
void World::each_page(F&& callback) {
  detail::Loop<detail::Term<Terms>...>::OverPages(session_.get(), callback);
}

}  // namespace entable

#endif  // ENTABLE_COMPONENT_H_
