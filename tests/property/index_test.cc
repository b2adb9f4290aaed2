// An index agrees with a sorted set, for each width of entry and size of node, while several
// changes are on their way at once.
#include "storage/index/index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <utility>
#include <vector>

#include "storage/page/paged_array.h"

namespace entable::internal::index_test {
namespace {

class IndexCheck {
 public:
  IndexCheck(Type type, std::uint32_t keys, int page_shift, bool unique)
      : type_(type), unique_(unique) {
    Component component;
    std::vector<IndexKey> index_keys;
    for (std::uint32_t i = 0; i < keys; ++i) {
      component.fields.push_back({"k", type, true});
      index_keys.push_back({i});
    }
    index_ = Index(EntryLayout(component, index_keys), page_shift);
  }

  // Removes or adds four rows, having sought all four first.
  void Change(bool removes, std::int32_t distinct_keys) {
    std::vector<Row> rows;
    for (int i = 0; i < 4; ++i) {
      const Row row{KeyOf(static_cast<std::int32_t>(random_() % distinct_keys)), ++slots_};
      const auto old = model_.lower_bound({row.first, 0});
      if (!removes) rows.push_back(row);
      if (removes && old != model_.end()) rows.push_back(model_.extract(old).value());
    }
    EntryList entries;
    entries.Reset(index_.layout());
    for (const Row& row : rows) Append(entries, row);
    std::vector<Index::Cursor> cursors;
    for (std::size_t i = 0; i < rows.size(); ++i) cursors.push_back(index_.Seek(entries[i]));
    for (std::size_t i = 0; removes && i < rows.size(); ++i) index_.Erase(cursors[i], entries[i]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (removes) {
        index_.Rebalance(entries[i]);
        continue;
      }
      const auto old = model_.lower_bound({rows[i].first, 0});
      const bool conflicts = unique_ && old != model_.end() && old->first == rows[i].first;
      ASSERT_EQ(index_.Insert(cursors[i], entries[i], unique_), conflicts ? old->second : 0);
      if (!conflicts) model_.insert(rows[i]);
    }
  }

  void Compare() {
    std::vector<std::uint32_t> slots;
    index_.ScanAbove(EntryBuilder(index_.layout()).view(), [&](EntryView entry) {
      slots.push_back(index_.layout().SlotOf(entry));
      return true;
    });
    ASSERT_TRUE(std::ranges::equal(slots, model_, {}, {}, &Row::second));
    ASSERT_EQ(index_.size(), model_.size());
    // What is changed next is then shared.
    copy_ = index_;
  }

 private:
  using Row = std::pair<std::int64_t, std::uint32_t>;

  // The greatest of all looks like the padding of a node.
  std::int64_t KeyOf(std::int32_t number) const {
    return (type_ == Type::int32 ? std::numeric_limits<std::int32_t>::max()
                                 : std::numeric_limits<std::int64_t>::max()) -
           number;
  }
  void Append(EntryList& entries, const Row& row) const {
    const Entity id(row.second, 0);
    const auto narrow = static_cast<std::int32_t>(row.first);
    const void* cell = type_ == Type::int32 ? static_cast<const void*>(&narrow) : &row.first;
    entries.Append(index_.layout(), {&id, 1},
                   [&](std::uint32_t) { return Vector{cell, nullptr, type_}; });
  }

  Type type_;
  bool unique_;
  Index index_;
  Index copy_;
  std::set<Row> model_;
  std::mt19937 random_{1};
  std::uint32_t slots_ = 0;
};

TEST(IndexTest, AgreesWithASortedSet) {
  for (const auto& [type, keys] : {std::pair(Type::int32, 1), {Type::int64, 1}, {Type::int64, 2}}) {
    for (const int page_shift : {kMinPageShift, kMaxPageShift}) {
      for (const auto& [unique, distinct_keys] : {std::pair(true, 9000), {false, 40}}) {
        IndexCheck check(type, keys, page_shift, unique);
        // It grows to three levels of the largest nodes, and shrinks again.
        for (int step = 0; step < 6000; ++step) {
          ASSERT_NO_FATAL_FAILURE(check.Change((step % 8 == 0) == (step < 3000), distinct_keys));
          if (step % 500 == 499) {
            ASSERT_NO_FATAL_FAILURE(check.Compare());
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace entable::internal::index_test
