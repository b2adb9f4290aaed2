// One column of a table over the host's own memory; see World::attach.
//
// The host owns the data. It must stay where it is, and unchanged, while a statement that reads it
// runs; between statements anything may happen to it. The callables given here are called only on
// the thread that runs the statement.
#ifndef ENTABLE_ATTACHED_COLUMN_H_
#define ENTABLE_ATTACHED_COLUMN_H_

#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "entable/detail/column_locator.h"
#include "entable/error.h"

namespace entable {

// `get` takes an element of the range to the column's value: a pointer to a member, or any
// callable. Without it the element is the value. Its type is one of those in docs/host.md.
class AttachedColumn {
 public:
  // Over a vector, an array or another random-access range, which must outlive the attachment.
  template <typename Range, typename Get = std::identity>
    requires std::is_object_v<Range>
  AttachedColumn(std::string name, const Range* range, Get get = {})
      : AttachedColumn(std::move(name), follow(range), std::move(get)) {}

  // Over the range that `locate` returns, such as a std::span, each time that a statement runs.
  template <std::invocable Locate, typename Get = std::identity>
  AttachedColumn(std::string name, Locate locate, Get get = {})
      : locator_(std::make_shared<internal::RangeLocator<Locate, Get>>(
            std::move(name), std::move(locate), std::move(get))) {}

 private:
  friend class World;

  template <typename Range>
  static auto follow(const Range* range) {
    return [range]() -> const Range& {
      if (range == nullptr) internal::ThrowNullRange();
      return *range;
    };
  }

  std::shared_ptr<internal::ColumnLocator> locator_;
};

}  // namespace entable

#endif  // ENTABLE_ATTACHED_COLUMN_H_
