// Row numbers, as a run or as a list. A run needs no memory, and is copied a page at a time.
#ifndef ENTABLE_STORAGE_PAGE_SELECTION_H_
#define ENTABLE_STORAGE_PAGE_SELECTION_H_

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

#include "common/memory.h"

namespace entable::internal {

// Borrows its list.
struct Selection {
  static Selection Run(std::size_t first, std::size_t count) {
    return {nullptr, static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count)};
  }
  static Selection List(std::span<const std::uint32_t> rows) {
    return {rows.data(), 0, static_cast<std::uint32_t>(rows.size())};
  }

  bool is_run() const { return list == nullptr; }
  std::uint32_t operator[](std::size_t i) const {
    return is_run() ? first + static_cast<std::uint32_t>(i) : list[i];
  }
  // Those at a run of its positions.
  Selection Part(Selection run) const {
    return is_run() ? Run(first + run.first, run.count) : List({list + run.first, run.count});
  }

  const std::uint32_t* list = nullptr;
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

// Collects a Selection, which stays valid when the RowList is moved.
class RowList {
 public:
  void push_back(std::size_t row) { AppendRun(row, 1); }
  void AppendRun(std::size_t first, std::size_t count) {
    if (run_.count == 0) run_.first = static_cast<std::uint32_t>(first);
    if (list_.empty() && first == run_.first + run_.count) {
      run_.count += static_cast<std::uint32_t>(count);
      return;
    }
    SpellRun();
    list_.resize(list_.size() + count);
    std::iota(list_.end() - count, list_.end(), static_cast<std::uint32_t>(first));
  }
  void Append(std::span<const std::uint32_t> rows) {
    if (rows.empty()) return;
    std::uint32_t strays = 0;
    for (std::uint32_t i = 0; i < rows.size(); ++i) strays |= rows[i] ^ (rows[0] + i);
    if (strays == 0) return AppendRun(rows[0], rows.size());
    SpellRun();
    list_.append(rows);
  }
  Selection view() const { return list_.empty() ? run_ : Selection::List(list_); }
  std::size_t size() const { return view().count; }

 private:
  void SpellRun() {
    if (!list_.empty()) return;
    list_.resize(run_.count);
    std::iota(list_.begin(), list_.end(), run_.first);
  }

  Selection run_;
  Array<std::uint32_t> list_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_PAGE_SELECTION_H_
