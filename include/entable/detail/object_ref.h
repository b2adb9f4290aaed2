// How a Value holds an OBJECT. Not for users.
#ifndef ENTABLE_DETAIL_OBJECT_REF_H_
#define ENTABLE_DETAIL_OBJECT_REF_H_

#include <memory>
#include <utility>

namespace entable::internal {

template <typename T>
inline constexpr bool kIsSharedPtr = false;
template <typename T>
inline constexpr bool kIsSharedPtr<std::shared_ptr<T>> = true;

// Its address stands for T, with or without RTTI.
template <typename T>
inline char object_type_tag = 0;

struct ObjectBox;

// A counted reference to a host object and its type.
class ObjectRef {
 public:
  ObjectRef(std::shared_ptr<const void> owner, const void* type);
  explicit ObjectRef(ObjectBox* box) noexcept;
  ObjectRef(const ObjectRef& other) noexcept : ObjectRef(other.box_) {}
  ObjectRef(ObjectRef&& other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  ObjectRef& operator=(ObjectRef other) noexcept { return std::swap(box_, other.box_), *this; }
  ~ObjectRef();

  // nullptr if it is of another type.
  std::shared_ptr<const void> get(const void* type) const;
  ObjectBox* box() const { return box_; }
  bool operator==(const ObjectRef& other) const;

 private:
  ObjectBox* box_;
};

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_OBJECT_REF_H_
