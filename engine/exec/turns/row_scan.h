// A scan that gives single rows, found as its Search says.
//
// It builds its LiveIndex when it first needs one, and must then be told of each row that is
// written. An index that no write touched is kept for the next run, while its columns stay the
// same. If a key cannot be computed or is not finite, it reads every row, and the written condition
// decides.
#ifndef ENTABLE_ENGINE_EXEC_TURNS_ROW_SCAN_H_
#define ENTABLE_ENGINE_EXEC_TURNS_ROW_SCAN_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/turns/live_index.h"
#include "engine/exec/turns/members.h"
#include "engine/exec/turns/row_compiler.h"
#include "engine/exec/turns/search_keys.h"
#include "planner/search.h"

namespace entable::internal {

class RowScan final : public RowSource {
 public:
  RowScan(RowCompiler& compiler, const Plan& plan, RowSink& next, const RowDemand* demand);

  bool Run() override;

  // Whether, for so many turns, it is likely to be quicker than a scan in batches.
  bool Pays(std::size_t turns);
  // Around each run of the procedure. Between runs the world may change in any way.
  void Begin();
  void End();

  bool IsAffectedBy(const Write& write) const;
  // For rows that such a write has just changed.
  void Refresh(const Write& write, std::span<const Entity> ids);
  // Says that rows may have gone without a Refresh.
  void ExpectLosses() { has_losses_ = true; }

 private:
  enum class Index : std::uint8_t { kAbsent, kAsBuilt, kChanged, kUnusable };

  // Fills the registers of some columns.
  class Loader {
   public:
    Loader() = default;
    Loader(RowCompiler& compiler, const Scan& scan, absl::FunctionRef<bool(ColumnId)> is_wanted);

    bool empty() const { return ids_.empty() && parts_.empty(); }
    void Load(const State& state, Entity id);

   private:
    struct Field {
      Scalar* target;
      std::uint32_t position;
      Type type;
    };
    struct Part {
      ComponentFinder finder;
      std::vector<Field> fields;
    };

    std::vector<Scalar*> ids_;
    std::vector<Part> parts_;
  };
  struct Link {
    const LinkTerm* term;
    Operand target;
    Scalar value = {};
  };

  Loader FinishTerms(RowCompiler& compiler) const;

  // These give false once no more rows are wanted.
  bool Give(Entity id, Loader& loader);
  bool GiveWithTerms(Selection positions);
  bool Test(Entity id);
  bool ScanAll(bool only_unindexed = false);
  bool Probe();
  bool GiveEntries(Selection positions, std::uint64_t key);
  bool GiveNearest(std::uint64_t key, LiveIndex::Region region);
  template <typename Visit>
  bool VisitInOrder(std::size_t count, const Visit& visit);

  // False if there can be no index.
  bool PrepareIndex(const LiveIndex::Shape& shape);
  bool BuildIndex(const LiveIndex::Shape& shape);
  std::optional<LiveIndex::Entry> EntryOf(Entity id);
  void ListVersions(std::vector<std::uint64_t>& versions);

  RowContext& context_;
  const Scan& scan_;
  const Search& search_;
  RowSink& next_;
  const RowDemand* demand_;
  NodeProfile* profile_;
  Members members_;
  ScanTerms* terms_;
  Loader for_consumers_;
  // The same where the terms are computed by nodes, and then with what the search decides.
  Loader for_terms_;
  Loader for_decided_;
  Loader for_index_;
  std::vector<Link> links_;
  Operand entity_;
  Operand decided_;
  SearchKeys keys_;
  SearchKeys::Probe probe_;

  LiveIndex index_;
  LiveIndex::Shape shape_;
  Index status_ = Index::kAbsent;
  bool has_losses_ = false;

  std::vector<std::uint64_t> versions_;
  Array<LiveIndex::Entry> entries_;
  Array<Entity> ids_;
  // Each number is at its own place between runs. `swaps_` puts them back.
  Array<std::uint32_t> permutation_;
  Array<std::uint32_t> swaps_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_TURNS_ROW_SCAN_H_
