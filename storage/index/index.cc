#include "storage/index/index.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/interrupt.h"

namespace entable::internal {
namespace {

// A root splits only when it is full, so this takes more insertions than can be counted.
constexpr std::size_t kMostHeight = 64;

// Gives use(width), with the commonest widths as constants.
template <typename Use>
[[gnu::always_inline]] inline decltype(auto) ByWidth(const EntryLayout& layout, const Use& use) {
  if (layout.width() == 1) return use(std::integral_constant<std::size_t, 1>());
  return layout.width() == 2 ? use(std::integral_constant<std::size_t, 2>()) : use(layout.width());
}

}  // namespace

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
    for (; level.size() > 1; ++height) {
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
  std::uint32_t height = 0;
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
        most = leaf.UpperBound(layout_, layout_.width(), added_[next_]);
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
      capacity_(std::min(IndexNode::kMostEntries, std::size_t{1} << page_shift)) {
  root_ = IndexNode(*layout_, capacity_, true);
}

[[gnu::flatten]] std::size_t Index::UpperBound(const IndexNode& node, EntryView entry) const {
  return ByWidth(*layout_, [&](auto width) { return node.UpperBound(*layout_, width, entry); });
}

template <typename Node, typename Step>
Node& Index::Descend(Node& root, EntryView entry, const Step& step) const {
  return ByWidth(*layout_, [&](auto width) -> Node& {
    Node* node = &root;
    for (std::uint32_t level = height_; level != 0; --level) {
      node = &step(*node, node->UpperBound(*layout_, width, entry) - 1);
      // The top of a tree is in the cache.
      if (level == 1 || level < height_) node->Prefetch(width);
    }
    return *node;
  });
}

// Calls visit(entry) for those above `from` until it returns false.
template <typename Visit>
[[gnu::flatten]] void Index::ScanFrom(EntryView from, const Visit& visit) const {
  struct Turn {
    const IndexNode* inner;
    std::size_t child;
  };
  std::array<Turn, kMostHeight> path;
  std::size_t depth = 0;
  const IndexNode* node = &Descend(root_, from, [&](auto& inner, std::size_t child) -> auto& {
    path[depth++] = {&inner, child};
    return inner.child(child);
  });
  for (std::size_t i = UpperBound(*node, from);; i = 0) {
    for (; i < node->size(); ++i) {
      if (!visit((*node)[i])) return;
    }
    while (depth != 0 && ++path[depth - 1].child == path[depth - 1].inner->size()) --depth;
    if (depth == 0) return;
    node = &path[depth - 1].inner->child(path[depth - 1].child);
    for (; !node->is_leaf(); node = &node->child(0)) path[depth++] = {node, 0};
    node->Prefetch(layout_->width());
  }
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
  ScanFrom(lower.view(), [&, to = upper.view()](EntryView entry) {
    return layout_->Less(entry, to) && visit(layout_->SlotOf(entry));
  });
}

void Index::ScanAbove(EntryView from, absl::FunctionRef<bool(EntryView)> visit) const {
  ScanFrom(from, visit);
}

std::uint32_t Index::FindKeys(EntryView entry) const {
  if (layout_->HasNull(entry)) return 0;
  if (const std::uint32_t own = layout_->SlotOf(entry)) {
    absl::InlinedVector<std::uint64_t, 4> below(entry.words, entry.words + layout_->width());
    below.back() -= own;
    return FindKeys({below.data(), entry.texts});
  }
  std::uint32_t slot = 0;
  ScanFrom(entry, [&](EntryView found) {
    if (layout_->SameKeys(found, entry)) slot = layout_->SlotOf(found);
    return false;
  });
  return slot;
}

[[gnu::flatten]] const IndexNode& Index::LeafOf(EntryView entry) const {
  return Descend(root_, entry,
                 [](auto& inner, std::size_t child) -> auto& { return inner.child(child); });
}

bool Index::Holds(EntryView entry) const {
  const IndexNode& leaf = LeafOf(entry);
  const std::size_t after = UpperBound(leaf, entry);
  return after != 0 && !layout_->Less(leaf[after - 1], entry);
}

std::size_t Index::CountEntries() const {
  std::size_t count = 0;
  ScanFrom(EntryBuilder(*layout_).view(), [&](EntryView) { return ++count != 0; });
  return count;
}

[[gnu::flatten]] Index::Cursor Index::Seek(EntryView entry) {
  const auto step = [](IndexNode& inner, std::size_t child) -> auto& {
    inner.Unshare();
    return inner.mutable_child(child);
  };
  return {&Descend(root_, entry, step), splits_};
}

IndexNode& Index::OpenLeaf(Cursor cursor, EntryView entry) {
  if (cursor.splits != splits_) cursor = Seek(entry);
  ENTABLE_ASSERT(cursor.leaf == &LeafOf(entry));
  cursor.leaf->Unshare();
  return *cursor.leaf;
}

std::uint32_t Index::Insert(Cursor cursor, EntryView entry, bool unique) {
  for (;; SplitToward(entry)) {
    IndexNode& leaf = OpenLeaf(cursor, entry);
    const std::size_t at = UpperBound(leaf, entry);
    // Any with the same keys is beside it, though perhaps in another leaf.
    if (unique && (at == 0 || at == leaf.size() || layout_->SameKeys(leaf[at - 1], entry) ||
                   layout_->SameKeys(leaf[at], entry))) {
      if (const std::uint32_t slot = FindKeys(entry)) return slot;
    }
    if (leaf.room() == 0) continue;
    leaf.Insert(at, entry);
    ++size_;
    return 0;
  }
}

// Splits the highest of the full nodes that lead down to the entry's leaf, which is full and open.
void Index::SplitToward(EntryView entry) {
  IndexNode* parent = nullptr;
  std::size_t child = 0;
  for (IndexNode* node = &root_; !node->is_leaf();) {
    const std::size_t next = UpperBound(*node, entry) - 1;
    if (node->room() != 0) std::tie(parent, child) = std::pair(node, next);
    node = &node->mutable_child(next);
  }
  ++splits_;
  IndexNode right(*layout_, capacity_,
                  (parent != nullptr ? parent->child(child) : root_).is_leaf());
  if (parent == nullptr) {
    IndexNode top(*layout_, capacity_, false);
    const EntryView first = root_[0];
    top.Insert(0, first, std::move(root_));
    root_ = std::move(top);
    parent = &root_;
    ++height_;
  }
  IndexNode& left = parent->mutable_child(child);
  // Keys that ascend then leave full leaves behind.
  const bool appends = left.is_leaf() && layout_->Less(left[left.size() - 1], entry);
  const std::size_t kept = appends ? left.size() - 1 : left.size() / 2;
  right.AppendFrom(left, kept);
  left.Erase(kept, left.size() - kept);
  const EntryView separator = right[0];
  parent->Insert(child + 1, separator, std::move(right));
}

bool Index::Erase(Cursor cursor, EntryView entry) {
  ENTABLE_ASSERT(Holds(entry));
  IndexNode& leaf = OpenLeaf(cursor, entry);
  leaf.Erase(UpperBound(leaf, entry) - 1, 1);
  --size_;
  return height_ != 0 && leaf.size() <= capacity_ / 4;
}

void Index::Rebalance(EntryView entry) noexcept {
  try {
    if (!root_.is_leaf()) RebalanceBelow(root_, entry);
  } catch (...) {  // NOLINT(bugprone-empty-catch): without the memory, the small node stays
  }
  for (; height_ != 0 && root_.size() == 1; --height_) root_ = root_.child(0);
}

void Index::RebalanceBelow(IndexNode& inner, EntryView entry) {
  inner.Unshare();
  const std::size_t child = UpperBound(inner, entry) - 1;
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
  height_ = loader.height;
  return loader.conflict;
}

}  // namespace entable::internal
