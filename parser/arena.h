// Memory for one syntax tree: handed out by bumping a pointer, and freed all at once without
// visiting a node. What it holds stays in place when the arena is moved.
#ifndef ENTABLE_PARSER_ARENA_H_
#define ENTABLE_PARSER_ARENA_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>
#include <string_view>
#include <type_traits>

namespace entable::internal {

class SyntaxArena {
 public:
  // Uninitialised room for `count` values.
  template <typename T>
  T* Allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    return static_cast<T*>(memory_->blocks.allocate(count * sizeof(T), alignof(T)));
  }
  template <typename T>
  T* New(const T& value = {}) {
    return std::construct_at(Allocate<T>(1), value);
  }
  // `list` must have been built by Append alone, which gives it room up to a power of two.
  template <typename T>
  void Append(std::span<const T>& list, const std::type_identity_t<T>& item) {
    const std::size_t size = list.size();
    T* items = const_cast<T*>(list.data());
    if (size == 0 || (size > 1 && std::has_single_bit(size))) {
      items = Allocate<T>(std::max<std::size_t>(2, 2 * size));
      std::uninitialized_copy(list.begin(), list.end(), items);
    }
    std::construct_at(items + size, item);
    list = {items, size + 1};
  }
  std::string_view Copy(std::string_view text) {
    char* bytes = Allocate<char>(text.size() + 1);
    std::copy(text.begin(), text.end(), bytes);
    return {bytes, text.size()};
  }

 private:
  // The first block holds a small statement whole, so that it costs one allocation.
  struct Memory {
    alignas(std::max_align_t) std::byte first_block[3968];
    std::pmr::monotonic_buffer_resource blocks{first_block, sizeof first_block,
                                               std::pmr::new_delete_resource()};
  };

  std::unique_ptr<Memory> memory_ = std::make_unique_for_overwrite<Memory>();
};

}  // namespace entable::internal

#endif  // ENTABLE_PARSER_ARENA_H_
