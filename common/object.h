// The host's objects, as OBJECT values hold them.
//
// An ObjectBox is counted by the Values, pages and arenas that hold it. The cell of an OBJECT is a
// Text that points at the box's identity, so it is borrowed, copied and stored wherever a long text
// is, and two cells are equal when they name the same object. Any thread may hold a box.
#ifndef ENTABLE_COMMON_OBJECT_H_
#define ENTABLE_COMMON_OBJECT_H_

#include <memory>

#include "common/text.h"
#include "entable/value.h"

namespace entable::internal {

// `value` is an OBJECT, which the cell borrows.
Text CellOfObject(const Value& value);
// NULL for the zero cell.
Value ObjectOfCell(const Text& cell);

// nullptr unless it holds an object of that type.
const std::shared_ptr<const void>* OwnerOfObject(const Text& cell, const void* type);

// These take a cell that is_object().
void RetainObject(const Text& cell) noexcept;
void ReleaseObject(const Text& cell) noexcept;

// While one exists, the objects that this thread lets go of wait for the outermost to end, so that
// no destructor of the host's runs in the middle of our work.
class DeferredRelease {
 public:
  DeferredRelease() { ++depth_; }
  DeferredRelease(const DeferredRelease&) = delete;
  DeferredRelease& operator=(const DeferredRelease&) = delete;
  ~DeferredRelease() {
    if (depth_ == 1 && waiting_ != nullptr) DestroyWaiting();
    --depth_;
  }

  void Add(ObjectBox* unheld) noexcept;
  // For long work to call where it can stand the host's code, so that objects do not pile up.
  static void DestroyWaiting() noexcept;

 private:
  static inline thread_local constinit int depth_ = 0;
  static inline thread_local constinit ObjectBox* waiting_ = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_OBJECT_H_
