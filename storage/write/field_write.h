// The values that a call to Store brings for one field.
#ifndef ENTABLE_STORAGE_WRITE_FIELD_WRITE_H_
#define ENTABLE_STORAGE_WRITE_FIELD_WRITE_H_

#include "common/vector.h"
#include "storage/schema/ids.h"

namespace entable::internal {

// A call has at most one for a field.
struct FieldWrite {
  FieldId field;
  // Of the field's type, one for each id of the call. Of a constant Vector only the first is read.
  Vector values;
  // Written only where the call adds the component.
  bool only_if_added = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_FIELD_WRITE_H_
