// Ownership of Arrow's C structs, and how an ENTITY column is marked in them.
#ifndef ENTABLE_ENGINE_API_ARROW_OWNED_H_
#define ENTABLE_ENGINE_API_ARROW_OWNED_H_

#include <string_view>
#include <utility>

#include "entable/arrow_abi.h"

namespace entable::internal {

// An ENTITY column is uint64, with this entry in its field's metadata.
inline constexpr std::string_view kArrowTypeKey = "entable:type";
inline constexpr std::string_view kArrowEntityMark = "ENTITY";

// A schema, an array or a stream, which is released unless it has been moved out.
template <typename Struct>
class ArrowOwned {
 public:
  ArrowOwned() = default;
  // Moves `source` here, if there is one.
  explicit ArrowOwned(Struct* source) {
    if (source != nullptr) value_ = std::exchange(*source, {});
  }
  ArrowOwned(const ArrowOwned&) = delete;
  ArrowOwned& operator=(const ArrowOwned&) = delete;
  ~ArrowOwned() {
    if (!released()) value_.release(&value_);
  }

  bool released() const { return value_.release == nullptr; }
  Struct* get() { return &value_; }
  Struct* operator->() { return &value_; }
  Struct& operator*() { return value_; }

 private:
  Struct value_{};
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_ARROW_OWNED_H_
