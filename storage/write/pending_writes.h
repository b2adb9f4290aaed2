// The field values of one call to Store: checked and reserved first, and then written without fail.
#ifndef ENTABLE_STORAGE_WRITE_PENDING_WRITES_H_
#define ENTABLE_STORAGE_WRITE_PENDING_WRITES_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "storage/page/stored_text.h"
#include "storage/page/table.h"
#include "storage/schema/catalog.h"
#include "storage/write/field_write.h"

namespace entable::internal {

class PendingWrites {
 public:
  // Where some of the call's ids keep a component: ids[positions[i]] in rows[i].
  struct Target {
    Table* table;
    std::uint32_t first_column;
    Selection rows;
    Selection positions;
  };

  PendingWrites(const Catalog& catalog, std::span<const Entity> ids,
                std::span<const FieldWrite> writes);

  bool empty() const { return writes_.empty(); }
  // Where the component is `added`, fields without a value become NULL. Enforces NOT NULL.
  void Plan(ComponentId component, bool added, const Target& target);
  // In this order, with the tables resized in between.
  void Write() noexcept;
  void TrimNulls() noexcept;

 private:
  struct Step {
    PagedArray* column;
    Vector values;
    Selection rows;
    Selection positions;
  };

  void Prepare(FieldWrite& write);
  void StoreTexts(Vector& values, std::size_t count);
  void PlanField(FieldId field, const Vector& values, const Target& target);
  void PlanUnwritten(const Component& component, const Target& target);

  const Catalog* catalog_;
  std::span<const Entity> ids_;
  absl::InlinedVector<FieldWrite, 8> writes_;
  absl::InlinedVector<Step, 8> steps_;
  std::vector<StoredTexts> texts_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_PENDING_WRITES_H_
