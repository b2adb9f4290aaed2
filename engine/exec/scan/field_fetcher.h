// Reads fields for a batch of ids, wherever they are stored. Each component is located once, when
// one of its fields is first asked for, and then its fields are gathered.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_FIELD_FETCHER_H_
#define ENTABLE_ENGINE_EXEC_SCAN_FIELD_FETCHER_H_

#include <cstddef>
#include <span>
#include <vector>

#include "common/vector.h"
#include "planner/plan.h"
#include "planner/statement_plan.h"
#include "storage/state/state.h"

namespace entable::internal {

class FieldFetcher {
 public:
  FieldFetcher(const Catalog& catalog, std::span<const ScanColumn> columns);
  FieldFetcher(const Catalog& catalog, std::span<const FieldId> fields);
  FieldFetcher(const Catalog& catalog, std::span<const FetchedField> fields);

  void Load(const State& state, std::span<const Entity> ids);
  // For the loaded ids. Long texts are borrowed from the state.
  Vector Fetch(std::size_t column);
  Batch FetchAll(const State& state, std::span<const Entity> ids);

 private:
  struct Wanted {
    ScanColumn::Kind kind;
    FieldId field;
    std::size_t source;
    ColumnBuffer buffer;
  };
  struct Source {
    ComponentId component;
    bool located = false;
    Locations locations;
  };

  void Add(const Catalog& catalog, ScanColumn::Kind kind, FieldId field);

  std::vector<Wanted> columns_;
  std::vector<Source> sources_;
  const State* state_ = nullptr;
  std::span<const Entity> ids_;
  std::vector<Vector> all_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_FIELD_FETCHER_H_
