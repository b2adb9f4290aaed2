// Finds and reads a column of the host's own, for one statement at a time. Not for users.
#ifndef ENTABLE_DETAIL_COLUMN_LOCATOR_H_
#define ENTABLE_DETAIL_COLUMN_LOCATOR_H_

#include <concepts>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "entable/detail/host_cells.h"
#include "entable/value.h"

namespace entable::internal {

// A column, where it is during one statement.
struct LocatedColumn {
  virtual ~LocatedColumn() = default;
  virtual void gather(std::size_t first, std::size_t count, HostOutput out) = 0;

  std::size_t size = 0;
  // Set if the host's array can be read as it is.
  const void* cells = nullptr;
  // Whether gathering runs none of the host's code, so that several threads may do it.
  bool is_plain = false;
};

[[noreturn]] void ThrowNullRange();

struct ColumnLocator {
  virtual ~ColumnLocator() = default;
  virtual std::unique_ptr<LocatedColumn> locate() = 0;

  std::string name;
  Type type = Type::null;
};

template <typename Locate, typename Get>
class RangeLocator final : public ColumnLocator {
  using Range = std::invoke_result_t<Locate&>;
  using Iterator = decltype(std::ranges::begin(std::declval<Range&>()));
  // Not std::random_access_iterator, which asks for more than many older iterators have.
  static_assert(requires(Iterator it) { (it + 1) - it; }, "attach needs a random-access range");
  static constexpr bool kIsWhole = std::same_as<Get, std::identity>;
  using Cell = std::conditional_t<
      kIsWhole, std::iter_value_t<Iterator>,
      std::remove_cvref_t<std::invoke_result_t<Get&, std::iter_reference_t<Iterator>>>>;

 public:
  RangeLocator(std::string column_name, Locate locate, Get get)
      : locate_(std::move(locate)), get_(std::move(get)) {
    name = std::move(column_name);
    type = host_type<Cell>();
  }

  std::unique_ptr<LocatedColumn> locate() override { return std::make_unique<Located>(*this); }

 private:
  class Located final : public LocatedColumn {
   public:
    explicit Located(RangeLocator& column) : range_(column.locate_()), get_(column.get_) {
      size = static_cast<std::size_t>(std::ranges::end(range_) - begin_);
      if constexpr (std::contiguous_iterator<Iterator>) {
        is_plain = kIsWhole || std::is_member_object_pointer_v<Get>;
        if constexpr (kIsWhole && kIsHostCell<Cell>) cells = std::to_address(begin_);
      }
    }

    void gather(std::size_t first, std::size_t count, HostOutput out) override {
      Iterator element = begin_ + static_cast<std::iter_difference_t<Iterator>>(first);
      for (std::size_t row = 0; row < count; ++row, ++element) {
        out.set<Cell>(row, std::invoke(get_, *element));
      }
    }

   private:
    Range range_;
    Iterator begin_ = std::ranges::begin(range_);
    Get& get_;
  };

  Locate locate_;
  Get get_;
};

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_COLUMN_LOCATOR_H_
