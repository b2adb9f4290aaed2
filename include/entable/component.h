// C++ structs as components. The calls that take them are World's: see world.h.
//
// A world stores each leaf in a column of its own and never holds a struct, so what goes in and
// what comes out are copies. The component is found by its name, and its fields by theirs: one that
// SQL created is the same thing, if the fields and their types agree.
#ifndef ENTABLE_COMPONENT_H_
#define ENTABLE_COMPONENT_H_

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "entable/codec.h"
#include "entable/detail/calls.h"
#include "entable/detail/description.h"
#include "entable/detail/loop.h"
#include "entable/world.h"

// Makes a struct a component with up to 64 fields, or a tag with none:
//
//   ENTABLE_COMPONENT(Position, x, y);
//
// Write it in the struct's namespace, or in the global one for a type that you do not own. The
// component's name is what follows the last `::`; an alias gives it another. Members that are not
// listed are not stored. docs/structs.md has the types that they may be of.
#define ENTABLE_COMPONENT(Struct, ...)                       \
  ENTABLE_DETAIL_LISTING(entable_component, Struct, #Struct, \
                         "" #__VA_ARGS__ __VA_OPT__(, ) __VA_ARGS__)

// Lets a struct be a member of a component, as a composite field. It comes before its users:
//
//   ENTABLE_STRUCT(glm::vec3, x, y, z);
#define ENTABLE_STRUCT(Struct, ...) \
  ENTABLE_DETAIL_LISTING(entable_struct, Struct, #Struct, #__VA_ARGS__, __VA_ARGS__)

// Makes an enum one of SQL, with these labels in this order. Values and results then carry it as
// TEXT. Without this it is an integer.
//
//   ENTABLE_ENUM(Mood, idle, hunt, flee);
#define ENTABLE_ENUM(Enum, ...)                                                      \
  [[maybe_unused]] constexpr auto entable_enum(::entable::detail::Lookup<Enum>) {    \
    using enum Enum;                                                                 \
    return ::entable::detail::EnumDescription<Enum, std::array{__VA_ARGS__}.size()>{ \
        #Enum, #__VA_ARGS__, {__VA_ARGS__}};                                         \
  }                                                                                  \
  static_assert(true)

namespace entable {

// Terms of World::each: the entity must lack C, or may have it or not.
template <typename C>
struct Not {};
template <typename C>
struct Optional {};

// For World::declare: the struct, which has ENTABLE_COMPONENT, as a relation or a singleton.
template <typename R>
struct Relation {};
template <typename S>
struct Singleton {};

// One component of the entities that World::each_page hands over at a time. The world owns the
// memory: a Page and its spans are good until the callback returns.
template <typename C>
class Page {
 public:
  std::size_t size() const { return size_; }

  // The span of a member, as in `page.field(&Position::x)`, or of one inside it, as in
  // `page.field(&Body::pos, &glm::vec3::x)`. It is read-only if C is const. Throws Exception if the
  // member is not listed.
  template <typename T, typename Struct, typename... Pointers>
  auto field(T Struct::* member, Pointers... inner) const {
    return Follow<std::remove_const_t<C>>(columns_, member, inner...);
  }

 private:
  template <typename Owner, typename T, typename Struct, typename... Pointers>
  auto Follow(void* const* columns, T Struct::* member, Pointers... inner) const {
    static_assert(std::is_base_of_v<Struct, Owner>, "that is a member of another struct");
    using Described = detail::ListedLayout<Owner>;
    const std::size_t start = Described::StartOf(member);
    if (start == Described::kCount) detail::ThrowUnlistedMember(Described::kShape);
    if constexpr (sizeof...(inner) > 0) {
      return Follow<T>(columns + start, inner...);
    } else {
      static_assert(detail::Layout<T>::kShape.field.has_span,
                    "only a bool, a float, a double, an Entity, or an integer of 64 bits or a "
                    "signed one of 32 has a span: use each");
      using Cell = std::conditional_t<std::is_const_v<C>, const T, T>;
      return std::span<Cell>(static_cast<Cell*>(columns[start]), size_);
    }
  }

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
Result<std::vector<std::string>> World::declare(const DeclareOptions& options) {
  return detail::Declare(session_.get(), detail::type_list<Cs...>, options.migrate);
}

template <typename... Cs>
Entity World::spawn(const Cs&... components) {
  return detail::WithCells(
      [&](auto cells) {
        const Entity id = detail::QuickSpawn(session_.get(), detail::type_list<Cs...>, cells);
        return id != Entity() ? id : detail::Spawn(session_.get(), detail::type_list<Cs...>, cells);
      },
      components...);
}

template <typename... Cs>
Result<Entity> World::try_spawn(const Cs&... components) {
  return detail::WithCells(
      [&](auto cells) -> Result<Entity> {
        const Entity id = detail::QuickSpawn(session_.get(), detail::type_list<Cs...>, cells);
        if (id != Entity()) return id;
        return detail::TrySpawn(session_.get(), detail::type_list<Cs...>, cells);
      },
      components...);
}

template <typename... Cs>
Result<Entity> World::spawn_bundle(std::string_view name, const Cs&... components) {
  return detail::WithCells(
      [&](auto cells) {
        return detail::SpawnBundle(session_.get(), name, detail::type_list<Cs...>, cells);
      },
      components...);
}

template <typename C>
bool World::has(Entity entity) const {
  return detail::Has(session_.get(), detail::type_list<C>, entity);
}

template <typename C>
Result<bool> World::try_has(Entity entity) const {
  return detail::TryHas(session_.get(), detail::type_list<C>, entity);
}

namespace detail {

template <typename C>
using StoredCells = std::array<const void*, DescriptionOf<C>::kCount>;

template <typename C>
[[gnu::noinline, gnu::cold]] Result<C> GetFromLibrary(internal::Session* session, Entity entity) {
  StoredCells<C> cells{};
  const Result<void> found = Get(session, type_list<C>, entity, cells.data(), finder<C>);
  if (!found) return found.error();
  return ReadCells<C>(cells.data());
}

template <typename C>
[[gnu::noinline]] std::optional<C> FindInLibrary(internal::Session* session, Entity entity) {
  StoredCells<C> cells{};
  if (!Find(session, type_list<C>, entity, cells.data(), finder<C>)) return std::nullopt;
  return ReadCells<C>(cells.data()).value();
}

}  // namespace detail

template <typename C>
[[gnu::always_inline]] inline Result<C> World::get(Entity entity) const {
  detail::StoredCells<C> cells{};
  if (detail::finder<C>.Find(session_.get(), entity, detail::kFieldsOf<C>, cells)) {
    return detail::ReadCells<C>(cells.data());
  }
  return detail::GetFromLibrary<C>(session_.get(), entity);
}

template <typename C>
[[gnu::always_inline]] inline std::optional<C> World::try_get(Entity entity) const {
  detail::StoredCells<C> cells{};
  if (detail::finder<C>.Find(session_.get(), entity, detail::kFieldsOf<C>, cells)) {
    return detail::ReadCells<C>(cells.data()).value();
  }
  return detail::FindInLibrary<C>(session_.get(), entity);
}

template <typename C>
Result<Subscription> World::observe(std::function<void(Entity, const C&)> on_add,
                                    std::function<void(Entity, const C&)> on_remove) {
  auto tell = [on_add = std::move(on_add), on_remove = std::move(on_remove)](
                  bool is_added, Entity id, const void* const* cells) {
    const auto& callback = is_added ? on_add : on_remove;
    if (callback) callback(id, detail::ReadCells<C>(cells).value());
  };
  auto observer = detail::Observe(session_.get(), detail::type_list<C>, std::move(tell));
  if (!observer) return observer.error();
  return Subscription(std::move(*observer));
}

template <typename C>
Result<void> World::set(Entity entity, const C& component) {
  return detail::WithCells(
      [&](auto cells) -> Result<void> {
        if (detail::QuickSet(session_.get(), detail::type_list<C>, entity, cells)) return {};
        return detail::Set(session_.get(), detail::type_list<C>, entity, cells);
      },
      component);
}

template <typename C, typename... Cs>
Result<void> World::add(Entity entity, const C& component, const Cs&... others) {
  return detail::WithCells(
      [&](auto cells) -> Result<void> {
        if (detail::QuickAdd(session_.get(), detail::type_list<C, Cs...>, entity, cells)) return {};
        return detail::Add(session_.get(), detail::type_list<C, Cs...>, entity, cells);
      },
      component, others...);
}

template <typename C, typename... Cs>
Result<void> World::remove(Entity entity) {
  if (detail::QuickRemove(session_.get(), detail::type_list<C, Cs...>, entity)) return {};
  return detail::Remove(session_.get(), detail::type_list<C, Cs...>, entity);
}

template <typename R>
Result<void> World::link(Entity source, Entity target, const R& values) {
  return detail::WithCells(
      [&](auto cells) {
        return detail::Link(session_.get(), detail::type_list<Relation<R>>, source, target, cells);
      },
      values);
}

template <typename R>
Result<void> World::unlink(Entity source, Entity target) {
  return detail::Unlink(session_.get(), detail::type_list<Relation<R>>, source, target);
}

template <typename R>
Result<std::vector<Entity>> World::targets(Entity source) const {
  return detail::OtherEnds(session_.get(), detail::type_list<Relation<R>>, source, true);
}

template <typename R>
Result<std::vector<Entity>> World::sources(Entity target) const {
  return detail::OtherEnds(session_.get(), detail::type_list<Relation<R>>, target, false);
}

template <typename S>
Result<S> World::singleton() const {
  detail::StoredCells<S> cells{};
  const Result<void> found =
      detail::GetSingleton(session_.get(), detail::type_list<Singleton<S>>, cells.data());
  if (!found) return found.error();
  return detail::ReadCells<S>(cells.data());
}

template <typename S>
Result<void> World::set_singleton(const S& values) {
  return detail::WithCells(
      [&](auto cells) {
        return detail::SetSingleton(session_.get(), detail::type_list<Singleton<S>>, cells);
      },
      values);
}

template <typename... Terms, typename F>
void World::each(F&& callback) {
  detail::Loop<detail::Term<Terms>...>::template OverRows<detail::Iterate>(session_.get(),
                                                                           callback);
}

template <typename... Terms, typename F>
Result<void> World::try_each(F&& callback) {
  return detail::Loop<detail::Term<Terms>...>::template OverRows<detail::TryIterate>(session_.get(),
                                                                                     callback);
}

template <typename... Terms, typename F>
void World::each_page(F&& callback) {
  detail::Loop<detail::Term<Terms>...>::template OverPages<detail::Iterate>(session_.get(),
                                                                            callback);
}

template <typename... Terms, typename F>
Result<void> World::try_each_page(F&& callback) {
  return detail::Loop<detail::Term<Terms>...>::template OverPages<detail::TryIterate>(
      session_.get(), callback);
}

}  // namespace entable

#endif  // ENTABLE_COMPONENT_H_
