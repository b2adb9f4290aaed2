// The keys and the axes of a Search, evaluated: for a row, as its entry in a LiveIndex, and for a
// run of the scan, as what to look for there. Both throw what their expressions throw.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_SEARCH_KEYS_H_
#define ENTABLE_ENGINE_EXEC_TURNS_SEARCH_KEYS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/exec/turns/live_index.h"
#include "engine/exec/turns/row_compiler.h"
#include "planner/search.h"

namespace entable::internal {

class SearchKeys {
 public:
  struct Probe {
    enum class Kind : std::uint8_t { kNoRow, kEveryRow, kIndexed };

    Kind kind = Kind::kIndexed;
    std::uint64_t key = 0;
    LiveIndex::Region region;
    LiveIndex::Shape shape;
  };

  SearchKeys(RowCompiler& compiler, const Scan& scan);

  // What an entry is made of: columns of the scan, their fields, and those of singletons.
  bool Reads(ColumnId column) const;
  const std::vector<FieldId>& fields() const { return fields_; }
  // Whether it follows from the row alone.
  bool reads_only_rows() const { return reads_only_rows_; }

  // The region has yet to take in the rows' own reaches.
  void Evaluate(Probe& probe) const;
  void AddOwnReach(LiveIndex::Region& region) const;

  void ForgetRows() {
    longest_own_reach_ = 0;
    has_strays_ = false;
  }
  // For the row in the registers. Nothing if no probe can find it.
  std::optional<LiveIndex::Entry> EntryOf(Entity id, const LiveIndex::Point& sizes);
  // Whether a row has had a key but no place.
  bool has_strays() const { return has_strays_; }
  bool has_endless_reach() const { return !(longest_own_reach_ < LiveIndex::kEndless); }

 private:
  struct Key {
    Operand own;
    Operand fixed;
    Type type;
    bool is_narrow;
  };
  struct Number {
    // Nothing for NULL, and 0 if there is no expression.
    std::optional<double> operator()() const;

    Operand operand;
    Type type = Type::null;
  };
  struct Axis {
    Number own;
    Number low;
    Number low_reach;
    Number high;
    Number high_reach;
    Number size;
  };

  void NoteReads(const Expr& expr, const Scan& scan);
  std::optional<std::uint64_t> Pack(Operand Key::* side) const;
  Probe::Kind EvaluateAxis(std::size_t axis, Probe& probe) const;

  const Search& search_;
  std::vector<Key> keys_;
  std::vector<Axis> axes_;
  Number own_reach_;
  std::vector<ColumnId> columns_;
  std::vector<FieldId> fields_;
  bool reads_only_rows_ = true;
  double longest_own_reach_ = 0;
  bool has_strays_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_SEARCH_KEYS_H_
