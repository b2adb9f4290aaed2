#include "common/object.h"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace entable::internal {

struct ObjectIdentity {
  std::uint64_t address = 0;
  std::uint64_t type = 0;
};
static_assert(sizeof(ObjectIdentity) == Text::kObjectIdentityBytes);

struct ObjectBox : ObjectIdentity {
  std::shared_ptr<const void> owner;
  std::atomic<std::size_t> holders = 1;
  ObjectBox* next_waiting = nullptr;
};

namespace {

std::uint64_t NumberOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

ObjectBox* BoxOfCell(const Text& cell) {
  return static_cast<ObjectBox*>(reinterpret_cast<ObjectIdentity*>(const_cast<char*>(cell.data())));
}

void RetainBox(ObjectBox* box) {
  if (box != nullptr) box->holders.fetch_add(1, std::memory_order_relaxed);
}

void ReleaseBox(ObjectBox* box) {
  if (box != nullptr && box->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    DeferredRelease().Add(box);
  }
}

}  // namespace

ObjectRef::ObjectRef(std::shared_ptr<const void> owner, const void* type)
    : box_(new ObjectBox{{NumberOf(owner.get()), NumberOf(type)}, std::move(owner)}) {}
ObjectRef::ObjectRef(ObjectBox* box) noexcept : box_(box) { RetainBox(box_); }
ObjectRef::~ObjectRef() { ReleaseBox(box_); }

std::shared_ptr<const void> ObjectRef::get(const void* type) const {
  return box_ != nullptr && box_->type == NumberOf(type) ? box_->owner : nullptr;
}

bool ObjectRef::operator==(const ObjectRef& other) const {
  if (box_ == nullptr || other.box_ == nullptr) return box_ == other.box_;
  return box_->address == other.box_->address && box_->type == other.box_->type;
}

struct ValueAccess {
  static const ObjectBox* BoxOf(const Value& value) { return value.get<ObjectRef>().box(); }
  static Value Holding(ObjectBox* box) {
    Value value;
    value.data_ = ObjectRef(box);
    return value;
  }
};

Text CellOfObject(const Value& value) {
  const ObjectIdentity* identity = ValueAccess::BoxOf(value);
  return identity == nullptr ? Text() : Text::OfObject(identity);
}

Value ObjectOfCell(const Text& cell) {
  return cell.is_object() ? ValueAccess::Holding(BoxOfCell(cell)) : Value();
}

const std::shared_ptr<const void>* OwnerOfObject(const Text& cell, const void* type) {
  return cell.is_object() && BoxOfCell(cell)->type == NumberOf(type) ? &BoxOfCell(cell)->owner
                                                                     : nullptr;
}

void RetainObject(const Text& cell) noexcept { RetainBox(BoxOfCell(cell)); }
void ReleaseObject(const Text& cell) noexcept { ReleaseBox(BoxOfCell(cell)); }

void DeferredRelease::Add(ObjectBox* unheld) noexcept {
  unheld->next_waiting = std::exchange(waiting_, unheld);
}

// What a destructor lets go of joins the list, so a chain of objects takes no stack.
void DeferredRelease::DestroyWaiting() noexcept {
  while (waiting_ != nullptr) delete std::exchange(waiting_, waiting_->next_waiting);
}

}  // namespace entable::internal
