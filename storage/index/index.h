// An ordered index: a B+-tree of (keys, id) whose nodes are copied on write.
//
// Every key is kept ascending, in the order of common/cell.h; equal keys are in order of id. A row
// whose first key is NULL is left out. A copy is O(1); a lookup or a change is O(log n).
#ifndef ENTABLE_STORAGE_INDEX_INDEX_H_
#define ENTABLE_STORAGE_INDEX_INDEX_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/vector.h"
#include "storage/index/entries.h"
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
  Index() = default;
  Index(EntryLayout layout, int page_shift);

  std::size_t size() const { return size_; }
  const EntryLayout& layout() const { return *layout_; }

  // Appends the ids in key order, and allocates only to grow `ids`.
  void Lookup(const KeyRange& range, Array<Entity>& ids) const;
  // Whether Lookup would find any.
  bool Contains(const KeyRange& range) const;
  // Lookup for a unique index of one key that is not a TEXT, given the OrderedBits of a value. It
  // guesses where in each node that lies, and so reads a cache line or two where Lookup reads many.
  Entity FindUnique(std::uint64_t key) const;
  // A row with the keys of `entry`, unless one of them is NULL.
  std::optional<Entity> FindConflict(EntryView entry) const;
  // Whether a search finds this very entry.
  bool Holds(EntryView entry) const;
  // Counts the entries by visiting them.
  std::size_t CountEntries() const;

  // Changes. One that throws may be half done.
  void Insert(EntryView entry);
  void Erase(EntryView entry);
  // Replaces the contents. Returns two rows that conflict, if there are any.
  std::optional<std::pair<Entity, Entity>> Build(const EntryList& entries);

 private:
  struct Node;
  struct Child {
    explicit Child(Cow<Node> child);
    void UpdateHints() noexcept;

    Cow<Node> node;
    // Only for fetching ahead: where the node's entries are, and how many.
    const std::uint64_t* words = nullptr;
    std::size_t size = 0;
  };
  // In an inner node, entry i > 0 is above all of child i - 1 and above none of child i. Entry 0
  // repeats the parent's entry for this node, and means nothing on the tree's left edge.
  struct Node {
    EntryList entries;
    std::vector<Child> children;  // none in a leaf
  };
  // The first `words` words of an entry.
  struct Bound {
    EntryView entry;
    std::size_t words = 0;
    bool inclusive = true;
  };

  std::size_t Seek(const Node& node, const Bound& from) const;
  std::optional<Entity> FindFirst(const Bound& prefix) const;
  template <typename Visit>
  bool Scan(const Node& node, const Bound& from, const Bound& to, const Visit& visit) const;
  template <typename Visit>
  void Scan(const KeyRange& range, const Visit& visit) const;
  void InsertBelow(Node& node, EntryView entry);
  void EraseBelow(Node& node, EntryView entry);
  void SplitIfFull(Node& parent, std::size_t child) const;
  static void MergeWithNext(Node& parent, std::size_t child);
  std::vector<Cow<Node>> BuildParents(std::vector<Cow<Node>> children) const;

  Cow<EntryLayout> layout_;
  Cow<Node> root_;
  std::size_t size_ = 0;
  std::size_t full_ = 0;  // a node of this many entries splits
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_INDEX_INDEX_H_
