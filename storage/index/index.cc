#include "storage/index/index.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/interrupt.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMaxNodeEntries = 64;

// Calls visit(first, count) for even shares of `total`, of at most `most` each.
template <typename Visit>
void ForEachShare(std::size_t total, std::size_t most, const Visit& visit) {
  const std::size_t shares = (total + most - 1) / most;
  for (std::size_t i = 0; i < shares; ++i) {
    const std::size_t first = total * i / shares;
    visit(first, total * (i + 1) / shares - first);
  }
}

// From 0 to `most`, as `key` is from `low` to `high`.
std::size_t GuessPlace(std::uint64_t key, std::uint64_t low, std::uint64_t high, std::size_t most) {
  if (key <= low || key >= high) return key <= low ? 0 : most;
  const auto real = [](std::uint64_t number) {
    return static_cast<float>(static_cast<std::int64_t>(number >> 1));
  };
  return static_cast<std::uint32_t>(real(key - low) * real(2 * most) / (real(high - low) + 1));
}

struct EntryRank {
  std::uint64_t first_word;
  std::size_t position;
};

Array<EntryRank> RankEntries(const EntryList& entries, const EntryLayout& layout) {
  Array<EntryRank> ranks(entries.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = {entries[i].words[0], i};
  std::size_t comparisons = 0;
  const auto before = [&](const EntryRank& a, const EntryRank& b) {
    if (++comparisons % (1 << 16) == 0) CheckInterrupt();
    if (a.first_word != b.first_word) return a.first_word < b.first_word;
    return layout.Compare(entries[a.position], entries[b.position], layout.width()) < 0;
  };
  if (!std::is_sorted(ranks.begin(), ranks.end(), before)) {
    std::sort(ranks.begin(), ranks.end(), before);
  }
  return ranks;
}

}  // namespace

Index::Child::Child(Cow<Node> child) : node(std::move(child)) { UpdateHints(); }

void Index::Child::UpdateHints() noexcept {
  words = node->entries.words().data();
  size = node->entries.size();
}

Index::Index(EntryLayout layout, int page_shift)
    : layout_(std::move(layout)),
      root_(Node{EntryList(*layout_), {}}),
      full_(std::min(kMaxNodeEntries, std::size_t{1} << page_shift)) {}

// In a leaf, the first entry that `from` admits. In an inner node, the child to look in first.
std::size_t Index::Seek(const Node& node, const Bound& from) const {
  const std::span<const std::uint64_t> words = node.entries.words();
  FetchBytes(words.data(), words.size_bytes());
  const EntryLayout& layout = *layout_;
  const std::size_t skipped = node.children.empty() ? 0 : 1;
  const int admitted = from.inclusive ? 0 : 1;
  const bool word_decides = from.words != 0;
  std::size_t first = skipped;
  for (std::size_t count = node.entries.size() - skipped; count != 0; count /= 2) {
    const EntryView middle = node.entries[first + count / 2];
    // Kept free of branches that depend on the keys, but for the rare tie.
    bool before = word_decides && middle.words[0] < from.entry.words[0];
    if (!word_decides || middle.words[0] == from.entry.words[0]) [[unlikely]] {
      before = layout.Compare(middle, from.entry, from.words) < admitted;
    }
    first += static_cast<std::size_t>(before) * (count - count / 2);
  }
  return first - skipped;
}

// False once it has passed `to`, or `visit` has returned false.
template <typename Visit>
bool Index::Scan(const Node& node, const Bound& from, const Bound& to, const Visit& visit) const {
  const std::size_t first = Seek(node, from);
  const int past = to.inclusive ? 1 : 0;
  for (std::size_t i = first; i < node.entries.size(); ++i) {
    const bool leaf = node.children.empty();
    if ((leaf || i > first) && layout_->Compare(node.entries[i], to.entry, to.words) >= past) {
      return false;
    }
    if (!(leaf ? visit(layout_->IdOf(node.entries[i]))
               : Scan(*node.children[i].node, from, to, visit))) {
      return false;
    }
  }
  return true;
}

template <typename Visit>
void Index::Scan(const KeyRange& range, const Visit& visit) const {
  EntryBuilder lower(*layout_);
  for (const Vector& key : range.equal) {
    if (key.is_null(0)) return;
    lower.AddKey(key, 0);
  }
  if (range.lower == nullptr && range.upper == nullptr) {
    const Bound prefix{lower.view(), lower.size()};
    Scan(*root_, prefix, prefix, visit);
    return;
  }
  for (const Vector* bound : {range.lower, range.upper}) {
    if (bound != nullptr && bound->is_null(0)) return;
  }
  EntryBuilder upper = lower;
  if (range.upper != nullptr) upper.AddKey(*range.upper, 0);
  if (range.lower != nullptr) {
    lower.AddKey(*range.lower, 0);
  } else {
    lower.AddNotNull();
  }
  Scan(*root_, {lower.view(), lower.size(), range.lower == nullptr || range.lower_inclusive},
       {upper.view(), upper.size(), range.upper == nullptr || range.upper_inclusive}, visit);
}

void Index::Lookup(const KeyRange& range, Array<Entity>& ids) const {
  Scan(range, [&](Entity id) {
    ids.push_back(id);
    return true;
  });
}

bool Index::Contains(const KeyRange& range) const {
  bool found = false;
  Scan(range, [&](Entity) {
    found = true;
    return false;
  });
  return found;
}

Entity Index::FindUnique(std::uint64_t key) const {
  constexpr std::size_t kWidth = 2;
  const Node* node = root_.get();
  if (node->entries.size() == 0) return {};
  // The node's keys are thought to be spread evenly between these.
  std::uint64_t low = node->entries[0].words[0];
  std::uint64_t high = node->entries[node->entries.size() - 1].words[0];
  std::size_t at = GuessPlace(key, low, high, node->entries.size() - 1);
  while (true) {
    const std::uint64_t* words = node->entries.words().data();
    const std::size_t last = node->entries.size() - 1;
    at = std::min(at, last);
    while (at < last && words[(at + 1) * kWidth] <= key) ++at;
    while (at > 0 && words[at * kWidth] > key) --at;
    low = words[at * kWidth];
    if (node->children.empty()) {
      if (low == key) return layout_->IdOf(node->entries[at]);
      // Under the entry of a row that had this key before, a row with a lower id goes left.
      return at == 0 && low > key ? FindFirst({{&key}, 1}).value_or(Entity()) : Entity();
    }
    if (at < last) high = words[(at + 1) * kWidth];
    const Child& child = node->children[at];
    at = GuessPlace(key, low, high, child.size);
    FetchBytes(child.words + kWidth * (at - std::min<std::size_t>(at, 4)), 3 * kBlockAlignment);
    node = child.node.get();
  }
}

std::optional<Entity> Index::FindFirst(const Bound& prefix) const {
  std::optional<Entity> found;
  Scan(*root_, prefix, prefix, [&](Entity id) {
    found = id;
    return false;
  });
  return found;
}

std::optional<Entity> Index::FindConflict(EntryView entry) const {
  if (layout_->HasNull(entry)) return std::nullopt;
  return FindFirst({entry, layout_->width() - 1});
}

bool Index::Holds(EntryView entry) const {
  return FindFirst({entry, layout_->width()}).has_value();
}

std::size_t Index::CountEntries() const {
  std::size_t count = 0;
  Scan(*root_, {}, {}, [&](Entity) {
    ++count;
    return true;
  });
  return count;
}

void Index::Insert(EntryView entry) {
  InsertBelow(root_.Mutable(), entry);
  ++size_;
  if (root_->entries.size() < full_) return;
  Node parent{EntryList(*layout_), {}};
  parent.entries.Insert(0, root_->entries[0]);
  parent.children.emplace_back(std::move(root_));
  SplitIfFull(parent, 0);
  root_ = Cow(std::move(parent));
}

void Index::InsertBelow(Node& node, EntryView entry) {
  const std::size_t at = Seek(node, {entry, layout_->width(), false});
  if (node.children.empty()) {
    node.entries.Insert(at, entry);
    return;
  }
  InsertBelow(node.children[at].node.Mutable(), entry);
  node.children[at].UpdateHints();
  SplitIfFull(node, at);
}

void Index::SplitIfFull(Node& parent, std::size_t child) const {
  if (parent.children[child].node->entries.size() < full_) return;
  Node& left = parent.children[child].node.Mutable();
  const std::size_t kept = left.entries.size() / 2;
  const std::size_t moved = left.entries.size() - kept;
  Node right{EntryList(*layout_), {}};
  right.entries.Insert(0, left.entries[kept], moved);
  left.entries.Erase(kept, moved);
  if (!left.children.empty()) {
    const auto first_moved = left.children.begin() + static_cast<std::ptrdiff_t>(kept);
    std::move(first_moved, left.children.end(), std::back_inserter(right.children));
    left.children.erase(first_moved, left.children.end());
  }
  parent.children[child].UpdateHints();
  parent.entries.Insert(child + 1, right.entries[0]);
  parent.children.emplace(parent.children.begin() + static_cast<std::ptrdiff_t>(child) + 1,
                          Cow(std::move(right)));
}

void Index::Erase(EntryView entry) {
  EraseBelow(root_.Mutable(), entry);
  --size_;
  if (root_->children.size() == 1) root_ = root_->children[0].node;
}

void Index::EraseBelow(Node& node, EntryView entry) {
  const std::size_t at = Seek(node, {entry, layout_->width(), false});
  if (node.children.empty()) {
    node.entries.Erase(at - 1);
    return;
  }
  EraseBelow(node.children[at].node.Mutable(), entry);
  node.children[at].UpdateHints();
  if (node.children[at].node->entries.size() > full_ / 4) return;
  const std::size_t left = at == 0 ? 0 : at - 1;
  MergeWithNext(node, left);
  SplitIfFull(node, left);
}

void Index::MergeWithNext(Node& parent, std::size_t child) {
  Node& left = parent.children[child].node.Mutable();
  const Node& right = *parent.children[child + 1].node;
  left.entries.Insert(left.entries.size(), right.entries[0], right.entries.size());
  left.children.insert(left.children.end(), right.children.begin(), right.children.end());
  parent.children[child].UpdateHints();
  parent.entries.Erase(child + 1);
  parent.children.erase(parent.children.begin() + static_cast<std::ptrdiff_t>(child) + 1);
}

std::vector<Cow<Index::Node>> Index::BuildParents(std::vector<Cow<Node>> children) const {
  std::vector<Cow<Node>> parents;
  ForEachShare(children.size(), full_ - 1, [&](std::size_t first, std::size_t count) {
    Node parent{EntryList(*layout_), {}};
    for (std::size_t i = 0; i < count; ++i) {
      parent.entries.Insert(i, children[first + i]->entries[0]);
      parent.children.emplace_back(std::move(children[first + i]));
    }
    parents.emplace_back(std::move(parent));
  });
  return parents;
}

std::optional<std::pair<Entity, Entity>> Index::Build(const EntryList& entries) {
  const EntryLayout& layout = *layout_;
  const Array<EntryRank> ranks = RankEntries(entries, layout);
  std::optional<std::pair<Entity, Entity>> conflict;
  std::vector<Cow<Node>> level;
  ForEachShare(ranks.size(), full_ - 1, [&](std::size_t first, std::size_t count) {
    Node leaf{EntryList(layout), {}};
    leaf.entries.reserve(full_);
    for (std::size_t i = first; i < first + count; ++i) {
      const EntryView entry = entries[ranks[i].position];
      leaf.entries.Insert(i - first, entry);
      if (conflict || i == 0) continue;
      const EntryView previous = entries[ranks[i - 1].position];
      if (layout.Compare(previous, entry, layout.width() - 1) == 0 && !layout.HasNull(entry)) {
        conflict = {layout.IdOf(previous), layout.IdOf(entry)};
      }
    }
    level.emplace_back(std::move(leaf));
  });
  while (level.size() > 1) level = BuildParents(std::move(level));
  root_ = level.empty() ? Cow(Node{EntryList(layout), {}}) : level[0];
  size_ = ranks.size();
  return conflict;
}

}  // namespace entable::internal
