#include "storage/index/index.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/interrupt.h"

namespace entable::internal {

// Builds a tree of full nodes from entries that come in order, some old and some added.
class Index::Loader {
 public:
  Loader(const Index& index, std::span<const std::uint64_t> dropped, const EntryList& added,
         bool unique)
      : layout_(index.layout()),
        capacity_(index.capacity_),
        dropped_(dropped),
        added_(added),
        added_count_(added.size()),
        unique_(unique) {
    leaves_.emplace_back(layout_, capacity_, true);
  }

  // Frees the old nodes as it passes them, unless they are shared.
  void TakeOld(IndexNode node) {
    if (node.is_leaf()) return IsUntouched(node) ? KeepLeaf(std::move(node)) : TakeLeaf(node);
    CheckInterrupt();
    for (std::size_t i = 0; i < node.size() && !conflict; ++i) {
      TakeOld(node.shared() ? IndexNode(node.child(i)) : std::move(node.mutable_child(i)));
    }
  }

  [[gnu::flatten]] IndexNode Finish() {
    for (std::size_t end = next_ + 1; next_ < added_count_ && !conflict; next_ = end++) {
      while (end < added_count_ && !(unique_ && layout_.Conflict(added_[end - 1], added_[end])))
        ++end;
      Put(added_[next_], end - next_, true);
    }
    std::vector<IndexNode> level = std::move(leaves_);
    while (level.size() > 1) {
      std::vector<IndexNode> parents;
      for (IndexNode& child : level) {
        if (parents.empty() || parents.back().room() == 0)
          parents.emplace_back(layout_, capacity_, false);
        const EntryView first = child[0];
        parents.back().Insert(parents.back().size(), first, std::move(child));
      }
      level = std::move(parents);
    }
    return std::move(level[0]);
  }

  std::size_t size = 0;
  Conflict conflict;

 private:
  bool IsDropped(EntryView entry) const {
    const std::uint32_t slot = layout_.SlotOf(entry);
    return slot / 64 < dropped_.size() && (dropped_[slot / 64] >> slot % 64 & 1) != 0;
  }
  bool AddedComesBefore(EntryView entry) const {
    return next_ < added_count_ && layout_.Less(added_[next_], entry);
  }

  // Whether it is the very leaf that would be built next, as where keys are added in order.
  bool IsUntouched(const IndexNode& leaf) const {
    return dropped_.empty() && leaf.room() == 0 && (size == 0 || leaves_.back().room() == 0) &&
           !AddedComesBefore(leaf[leaf.size() - 1]);
  }
  void KeepLeaf(IndexNode leaf) {
    NoteConflict(leaf[0], false);
    if (size == 0) leaves_.clear();
    size += leaf.size();
    leaves_.push_back(std::move(leaf));
  }

  [[gnu::flatten]] void TakeLeaf(const IndexNode& leaf) {
    for (std::size_t first = 0, end = 0; first < leaf.size(); first = end) {
      end = first + 1;
      if (IsDropped(leaf[first])) continue;
      for (; AddedComesBefore(leaf[first]); ++next_) Put(added_[next_], 1, true);
      std::size_t most = next_ < added_count_ ? end : leaf.size();
      // In order, since the leaf is cold and is about to be copied anyway.
      while (most < leaf.size() && leaf[most].words[0] < added_[next_].words[0]) ++most;
      if (most < leaf.size() && leaf[most].words[0] == added_[next_].words[0])
        most = leaf.UpperBound(layout_, added_[next_], most);
      if (dropped_.empty()) end = most;
      while (end < most && !IsDropped(leaf[end])) ++end;
      Put(leaf[first], end - first, false);
    }
  }

  void NoteConflict(EntryView next, bool is_added) {
    if (!unique_ || size == 0 || conflict) return;
    const EntryView last = leaves_.back()[leaves_.back().size() - 1];
    if (!layout_.Conflict(last, next)) return;
    conflict = {layout_.SlotOf(last), layout_.SlotOf(next)};
    if (!is_added) std::swap(conflict->first, conflict->second);
  }

  void Put(EntryView first, std::size_t count, bool is_added) {
    NoteConflict(first, is_added);
    size += count;
    while (count != 0) {
      if (leaves_.back().room() == 0) leaves_.emplace_back(layout_, capacity_, true);
      const std::size_t taken = std::min(count, leaves_.back().room());
      leaves_.back().Append(first, taken);
      first = {first.words + taken * layout_.width(), first.texts + taken * layout_.text_count()};
      count -= taken;
    }
  }

  const EntryLayout& layout_;
  const std::size_t capacity_;
  const std::span<const std::uint64_t> dropped_;
  const EntryList& added_;
  const std::size_t added_count_;
  const bool unique_;
  std::size_t next_ = 0;  // of added_
  std::vector<IndexNode> leaves_;
};

Index::Index(EntryLayout layout, int page_shift)
    : layout_(std::move(layout)),
      capacity_(std::min(kMostNodeEntries, 1U << page_shift)),
      word_bytes_(capacity_ * sizeof(std::uint64_t) * std::min<std::size_t>(layout_->width(), 2)) {
  root_ = IndexNode(*layout_, capacity_, true);
}

// Calls visit(entry) for those above `from` until it returns false, as this then does.
template <typename Visit>
bool Index::ScanFrom(const IndexNode& node, EntryView from, const Visit& visit) const {
  if (node.is_leaf()) {
    for (std::size_t i = node.UpperBound(*layout_, from, 0); i < node.size(); ++i) {
      if (!visit(node[i])) return false;
    }
    return true;
  }
  for (std::size_t i = Descend(node, from); i < node.size(); ++i) {
    if (!ScanFrom(node.child(i), from, visit)) return false;
  }
  return true;
}

void Index::Scan(const KeyRange& range, SlotVisitor visit) const {
  EntryBuilder lower(*layout_);
  for (const Vector& key : range.equal) {
    if (key.is_null(0)) return;
    lower.AddKey(key);
  }
  for (const Vector* bound : {range.lower, range.upper}) {
    if (bound != nullptr && bound->is_null(0)) return;
  }
  EntryBuilder upper = lower;
  if (range.upper != nullptr) upper.AddKey(*range.upper);
  if (range.upper == nullptr || range.upper_inclusive) upper.RaiseRest();
  if (range.lower != nullptr) {
    lower.AddKey(*range.lower);
    if (!range.lower_inclusive) lower.RaiseRest();
  } else if (range.upper != nullptr) {
    lower.AddNotNull();
  }
  ScanFrom(root_, lower.view(), [&, to = upper.view()](EntryView entry) {
    return layout_->Less(entry, to) && visit(layout_->SlotOf(entry));
  });
}

void Index::ScanAbove(EntryView from, absl::FunctionRef<bool(EntryView)> visit) const {
  ScanFrom(root_, from, visit);
}

std::uint32_t Index::FindKeys(EntryView entry) const {
  if (layout_->HasNull(entry)) return 0;
  absl::InlinedVector<std::uint64_t, 4> below(entry.words, entry.words + layout_->width());
  below.back() -= layout_->SlotOf(entry);
  std::uint32_t slot = 0;
  ScanFrom(root_, {below.data(), entry.texts}, [&](EntryView found) {
    if (layout_->SameKeys(found, entry)) slot = layout_->SlotOf(found);
    return false;
  });
  return slot;
}

const IndexNode& Index::LeafOf(EntryView entry) const {
  const IndexNode* node = &root_;
  while (!node->is_leaf()) node = &node->child(Descend(*node, entry));
  return *node;
}

bool Index::Holds(EntryView entry) const {
  const IndexNode& leaf = LeafOf(entry);
  const std::size_t after = leaf.UpperBound(*layout_, entry, 0);
  return after != 0 && !layout_->Less(leaf[after - 1], entry);
}

std::size_t Index::CountEntries() const {
  std::size_t count = 0;
  ScanFrom(root_, EntryBuilder(*layout_).view(), [&](EntryView) { return ++count != 0; });
  return count;
}

// Each round that finds the leaf full splits the highest of the full nodes that lead down to it.
bool Index::Insert(EntryView entry) {
  for (bool has_split = false;; has_split = true) {
    root_.Unshare();
    IndexNode* node = &root_;
    IndexNode* with_room = nullptr;
    std::size_t below_it = 0;
    while (!node->is_leaf()) {
      const std::size_t child = Descend(*node, entry);
      if (node->room() != 0) {
        with_room = node;
        below_it = child;
      }
      node = &node->mutable_child(child);
      node->Unshare();
    }
    if (node->room() != 0) {
      node->Insert(node->UpperBound(*layout_, entry, 0), entry);
      ++size_;
      return has_split;
    }
    Split(with_room, below_it, entry);
  }
}

// Without a parent, it splits the root.
void Index::Split(IndexNode* parent, std::size_t child, EntryView coming) {
  IndexNode right(*layout_, capacity_,
                  (parent != nullptr ? parent->child(child) : root_).is_leaf());
  if (parent == nullptr) {
    IndexNode top(*layout_, capacity_, false);
    const EntryView first = root_[0];
    top.Insert(0, first, std::move(root_));
    root_ = std::move(top);
    parent = &root_;
  }
  IndexNode& left = parent->mutable_child(child);
  // Keys that ascend then leave full leaves behind.
  const bool appends = left.is_leaf() && layout_->Less(left[left.size() - 1], coming);
  const std::size_t kept = appends ? left.size() - 1 : left.size() / 2;
  right.AppendFrom(left, kept);
  left.Erase(kept, left.size() - kept);
  const EntryView separator = right[0];
  parent->Insert(child + 1, separator, std::move(right));
}

bool Index::Erase(EntryView entry) {
  ENTABLE_ASSERT(Holds(entry));
  IndexNode* node = &root_;
  for (node->Unshare(); !node->is_leaf(); node->Unshare()) {
    node = &node->mutable_child(Descend(*node, entry));
  }
  node->Erase(node->UpperBound(*layout_, entry, 0) - 1, 1);
  --size_;
  return node != &root_ && node->size() <= capacity_ / 4;
}

void Index::Rebalance(EntryView entry) noexcept {
  try {
    if (!root_.is_leaf()) RebalanceBelow(root_, entry);
  } catch (...) {  // NOLINT(bugprone-empty-catch): without the memory, the small node stays
  }
  while (!root_.is_leaf() && root_.size() == 1) root_ = root_.child(0);
}

void Index::RebalanceBelow(IndexNode& inner, EntryView entry) {
  inner.Unshare();
  const std::size_t child = Descend(inner, entry);
  if (!inner.child(child).is_leaf()) RebalanceBelow(inner.mutable_child(child), entry);
  if (inner.child(child).size() > capacity_ / 4) return;
  for (const std::size_t right : {child, child + 1}) {
    if (right == 0 || right == inner.size()) continue;
    IndexNode& left = inner.mutable_child(right - 1);
    if (left.room() < inner.child(right).size()) continue;
    left.Unshare();
    left.AppendFrom(inner.child(right), 0);
    inner.Erase(right, 1);
    return;
  }
}

Index::Conflict Index::Merge(std::span<const std::uint64_t> dropped, const EntryList& added,
                             bool unique) {
  Loader loader(*this, dropped, added, unique);
  loader.TakeOld(std::move(root_));
  root_ = loader.Finish();
  size_ = loader.size;
  return loader.conflict;
}

}  // namespace entable::internal
