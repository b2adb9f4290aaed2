// An ordered index: a B+-tree of (keys, slot) whose nodes are copied on write.
//
// Every key is kept ascending, in the order of common/cell.h; equal keys are in order of slot. A
// row whose first key is NULL is left out. A copy is O(1); a lookup or a change is O(log n).
//
// Insert and Erase happen wholly or not at all. Only Rebalance takes nodes away, so until it is
// called, undoing them in reverse order finds room for each entry and cannot fail.
#ifndef ENTABLE_STORAGE_INDEX_INDEX_H_
#define ENTABLE_STORAGE_INDEX_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "absl/functional/function_ref.h"
#include "common/vector.h"
#include "storage/index/entries.h"
#include "storage/index/node.h"
#include "storage/page/cow.h"

namespace entable::internal {

// The rows whose first keys equal `equal`, and whose next key is within the bounds. Each value is
// the first row of a Vector of the key's own type. A NULL among them, or in those keys, matches
// nothing.
struct KeyRange {
  std::span<const Vector> equal;
  const Vector* lower = nullptr;
  const Vector* upper = nullptr;
  bool lower_inclusive = true;
  bool upper_inclusive = true;
};

class Index {
 public:
  // Returns false when it wants no more.
  using SlotVisitor = absl::FunctionRef<bool(std::uint32_t slot)>;
  // The slots of a row that was there and of one that came.
  using Conflict = std::optional<std::pair<std::uint32_t, std::uint32_t>>;

  // The leaf of an entry that is about to come or go. Finding it asks the cache for it and does not
  // wait, so several may be on their way. It is good until the next Rebalance, Merge or copy.
  struct Cursor {
    IndexNode* leaf;
    std::uint32_t splits;  // after another, the leaf is sought again
  };

  Index() = default;
  Index(EntryLayout layout, int page_shift);

  explicit operator bool() const { return static_cast<bool>(layout_); }
  std::size_t size() const { return size_; }
  const EntryLayout& layout() const { return *layout_; }

  // In key order. Of the end of a link it compares the slot alone; see State::Lookup.
  void Scan(const KeyRange& range, SlotVisitor visit) const;
  // In order, until `visit` gives false.
  void ScanAbove(EntryView from, absl::FunctionRef<bool(EntryView)> visit) const;
  // The slot of a row with the keys of `entry`, unless one of them is NULL; else 0.
  std::uint32_t FindKeys(EntryView entry) const;
  // The one in which the entry is, or would be. It asks the cache for it, and does not wait.
  const IndexNode& LeafOf(EntryView entry) const;
  bool Holds(EntryView entry) const;
  // Counts the entries by visiting them.
  std::size_t CountEntries() const;

  // For when the fields of its keys have other positions.
  void RenumberFields(std::span<const IndexKey> keys) { layout_.Mutable().RenumberFields(keys); }
  Cursor Seek(EntryView entry);
  // Gives 0. If `unique` and FindKeys would find a slot, it only gives that.
  std::uint32_t Insert(Cursor cursor, EntryView entry, bool unique);
  // REQUIRES: it is there. Returns whether its leaf is now worth a Rebalance.
  bool Erase(Cursor cursor, EntryView entry);
  // Merges the nodes on the way to where the entry was, if they have become small.
  void Rebalance(EntryView entry) noexcept;
  // Drops the entries whose slots have a bit in `dropped`, and adds the sorted `added`, in one pass
  // over all. If `unique` it stops at the first conflict. That, or a throw, leaves it unusable.
  Conflict Merge(std::span<const std::uint64_t> dropped, const EntryList& added, bool unique);

 private:
  class Loader;

  std::size_t UpperBound(const IndexNode& node, EntryView entry) const;
  // Goes down to a leaf. step(inner, child) gives the node to go on with.
  template <typename Node, typename Step>
  Node& Descend(Node& root, EntryView entry, const Step& step) const;
  template <typename Visit>
  void ScanFrom(EntryView from, const Visit& visit) const;
  IndexNode& OpenLeaf(Cursor cursor, EntryView entry);
  void SplitToward(EntryView entry);
  void RebalanceBelow(IndexNode& inner, EntryView entry);

  Cow<EntryLayout> layout_;
  IndexNode root_;
  std::size_t size_ = 0;
  std::uint32_t capacity_ = 0;  // of a node
  std::uint32_t splits_ = 0;
  std::uint32_t height_ = 0;  // how many inner nodes lie on the way to a leaf
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_INDEX_H_
